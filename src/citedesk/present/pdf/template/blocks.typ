// This file draws a run of blocks. `painters` lists the types that a block can have.

#import "exhibits.typ": *

#let lists-at(data, size) = {
  heading(level: 1, data.title)
  set text(size: size)
  set par(justify: false, leading: 0.36em)
  block(sticky: true, text(fill: soft, data.notes))
  for group in data.groups {
    let entry(items) = block(width: 100%, breakable: false, spacing: 0.55em, spans(items))
    heading(level: 2, outlined: false, text(size: 8.5pt, group.title))
    // Numbered entries take one column, so that they stay in order across pages.
    if group.numbered { group.entries.map(entry).join(); continue }
    // The left column ends where half of the list's letters have been set, so the two end level.
    let lengths = group.entries.map(items => words(items).len() + 40)
    let imbalance(count) = calc.abs(2 * lengths.slice(0, count).sum() - lengths.sum())
    let at-left = range(1, lengths.len() + 1).sorted(key: imbalance).first()
    let halves = (group.entries.slice(0, at-left), group.entries.slice(at-left)).filter(half => half != ())
    grid(columns: halves.map(_ => 1fr), column-gutter: 6mm, ..halves.map(half => half.map(entry).join()))
  }
}

// The lists shrink a little to end on this page.
#let draw-lists(data) = {
  [#block(height: 0pt, spacing: 0pt)<before-lists>]
  context {
    let room = page-height + margin.top - locate(<before-lists>).position().y - 8mm
    let height-at(size) = measure(lists-at(data, size), width: page-width).height
    let size = (7.6pt, 7pt).find(size => height-at(size) <= room)
    lists-at(data, if size == none { 7.6pt } else { size })
  }
}

#let draw-annex(data) = {
  block(sticky: true, above: 2em, width: 100%, fill: wash, inset: (x: 4mm, y: 3mm), text(size: 13pt, weight: "bold", fill: navy, data.text))
}

#let callout(colour, fill, body) = block(
  width: 100%, breakable: false, fill: fill, stroke: (left: 1.6pt + colour), inset: (x: 0.8em, y: 0.6em), body,
)

#let draw-paragraph(data) = {
  if data.style == "warning" { callout(red, wash, spans(data.text)) }
  else if data.style == "small" { text(size: 0.82em, fill: soft, par(spans(data.text))) }
  else { par(spans(data.text)) }
}

#let draw-gaps(gaps) = callout(soft, wash, text(size: 0.92em, {
  set par(justify: false, spacing: 0.7em)
  for gap in gaps { par(gap.text) }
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
  table: data => block(above: 1.1em, below: 1.1em, draw-table(data)),
  chart: data => block(above: 1.1em, below: 1.1em, draw-chart(data)),
  lists: draw-lists,
  annex: draw-annex,
)

// A box stays on the page of what it remarks on, and a short paragraph on that of the exhibit that it introduces.
// A line that opens a section stays with whatever follows it.
#let leads-into(data, next, opens: false) = {
  let length = if data.type == "paragraph" and data.style == "plain" { words(data.text).len() } else { none }
  let is-box = next.type == "gap" or next.at("style", default: none) == "warning"
  if length == none { return is-box and data.type == "table" and data.rows.len() <= 4 }
  if opens and length < 130 and next.type not in ("heading", "annex", "lists") { return true }
  if next.type == "chart" { return length < 130 }
  length < 450 and (is-box or next.type in ("table", "quotation"))
}

// Two charts in a row stand side by side, and gaps in a row share a box.
#let draw(blocks) = {
  let opens = false
  while blocks != () {
    let data = blocks.remove(0)
    if data.type == "chart" and blocks != () and blocks.first().type == "chart" {
      let pair = (data, blocks.remove(0)).map(draw-chart)
      block(above: 1.1em, below: 1.1em, breakable: false, grid(columns: (1fr, 1fr), column-gutter: 6mm, ..pair))
    } else if data.type == "gap" {
      let gaps = (data,)
      while blocks != () and blocks.first().type == "gap" { gaps.push(blocks.remove(0)) }
      draw-gaps(gaps)
    } else if blocks != () and leads-into(data, blocks.first(), opens: opens) {
      block(sticky: true, width: 100%, painters.at(data.type)(data))
    } else {
      painters.at(data.type)(data)
    }
    opens = data.type == "heading"
  }
}
