// This file draws a run of blocks. `painters` lists the types that a block can have.

#import "exhibits.typ": *

#let is-long(lists) = lists.groups.map(group => group.entries.len()).sum() > 30

// Long closing lists run down two columns, like an index.
#let draw-lists(data) = columns(if is-long(data) { 2 } else { 1 }, gutter: 6mm, {
  set text(size: 7.2pt)
  set par(justify: false, leading: 0.36em)
  for group in data.groups {
    heading(level: 2, outlined: false, text(size: 9pt, group.title))
    for entry in group.entries {
      block(width: 100%, breakable: false, spacing: 0.45em, inset: (bottom: 0.45em), stroke: (bottom: hairline), {
        anchor(entry.anchor) + spans(entry.text) + h(0.6em) + text(fill: soft, entry.detail)
      })
    }
  }
})

#let callout(colour, fill, body) = block(
  width: 100%, breakable: false, fill: fill, stroke: (left: 1.6pt + colour), inset: (x: 0.8em, y: 0.6em), body,
)

#let draw-paragraph(data) = {
  if data.style == "warning" { callout(red, rgb("#fcf1f0"), spans(data.text)) }
  else if data.style == "small" { text(size: 0.82em, fill: soft, par(spans(data.text))) }
  else { par(spans(data.text)) }
}

#let draw-gap(data) = callout(soft, wash, text(size: 0.92em, {
  set par(justify: false)
  data.text
  if data.command != none { linebreak(); raw(data.command) }
}))

#let draw-quotation(data) = callout(navy, none, {
  text(style: "italic", "“" + data.text + "”")
  h(0.6em)
  text(size: 0.8em, fill: soft, spans(data.origin))
})

#let painters = (
  heading: data => heading(level: data.level, data.text),
  paragraph: draw-paragraph,
  bullets: data => list(tight: false, spacing: 0.7em, ..data.items.map(spans)),
  quotation: draw-quotation,
  gap: draw-gap,
  table: data => block(above: 1.1em, below: 1.1em, draw-table(data)),
  chart: data => block(above: 1.1em, below: 1.1em, draw-chart(data)),
  lists: draw-lists,
)

// Two charts in a row stand side by side.
#let draw(blocks) = while blocks != () {
  let data = blocks.remove(0)
  if data.type == "chart" and blocks != () and blocks.first().type == "chart" {
    let pair = (data, blocks.remove(0)).map(draw-chart)
    block(above: 1.1em, below: 1.1em, breakable: false, grid(columns: (1fr, 1fr), column-gutter: 6mm, ..pair))
  } else {
    painters.at(data.type)(data)
  }
}
