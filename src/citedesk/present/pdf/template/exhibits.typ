// This file draws tables and charts.

#import "spans.typ": *

#let caption(title) = if title != "" {
  block(sticky: true, below: 0.5em, text(size: 0.92em, weight: "bold", fill: navy, title))
}

#let footnote-of(exhibit) = par(leading: 0.4em, text(size: 6.8pt, fill: soft, exhibit.notes))

// A cell is measured without its links, which have no width and are slow to resolve.
#let cell-of(row, cell, linking: true) = {
  let body = spans(if linking { cell } else { cell.map(item => item + (link: none, anchor: none)) })
  if row.strong { strong(body) } else { body }
}

// Return the least and the natural width of each column. Figures never wrap, and words do.
#let column-needs(data, room) = data.columns.enumerate().map(((place, head)) => {
  let widest(bodies) = calc.max(0pt, ..bodies.map(body => measure(body).width + 0.5pt))
  let head-word = widest(head.split().map(strong))
  let natural = calc.max(widest(data.rows.map(row => cell-of(row, row.cells.at(place), linking: false))), head-word)
  if place in data.prose_columns {
    let longest-word(row) = words(row.cells.at(place)).split().sorted(key: str.len).at(-1, default: "")
    let word = calc.max(widest(data.rows.map(longest-word).map(strong)), head-word)
    (least: calc.max(calc.min(natural, room / 5), calc.min(word, 18em.to-absolute())), natural: natural)
  } else {
    (least: natural, natural: calc.max(natural, calc.min(widest((strong(head),)), 7em.to-absolute())))
  }
})

// Share a width among the columns. The narrowest get all they want first, and any surplus is spread evenly.
#let column-widths(needs, room) = {
  let widths = needs.map(need => need.least)
  let spare = room - widths.sum()
  let by-want = range(needs.len()).sorted(key: place => needs.at(place).natural - needs.at(place).least)
  for (served, place) in by-want.enumerate() {
    let given = calc.min(needs.at(place).natural - needs.at(place).least, spare / (needs.len() - served))
    widths.at(place) += given
    spare -= given
  }
  widths.map(width => width + spare / needs.len())
}

#let draw-table(data) = layout(region => {
  set text(size: 0.88em, number-width: "tabular", hyphenate: false)
  set par(justify: false, leading: 0.42em)
  context {
    // Words that follow a column of figures stand further off, or they would seem to belong to it.
    let indent(place) = if place > 0 and place in data.prose_columns and place - 1 not in data.prose_columns { 1.6em } else { 0.4em }
    let needs = column-needs(data, region.width).enumerate().map(((place, need)) => {
      let gutter = (indent(place) + 0.4em).to-absolute()
      (least: need.least + gutter, natural: need.natural + gutter)
    })
    let shrink = calc.min(1, region.width / needs.map(need => need.least).sum())
    let has-head = data.columns.any(head => head != "")
    let first-row = if has-head { 1 } else { 0 }
    let body-cell(row, cell, last) = table.cell(
      breakable: words(cell).len() > 600,
      fill: if row.strong { wash },
      stroke: (bottom: if last { 0.5pt + navy } else { hairline }),
      cell-of(row, cell),
    )
    let drawn = text(size: shrink * 1em, table(
      columns: column-widths(needs, region.width / shrink).map(width => width * shrink),
      align: (x, y) => (if x in data.prose_columns { left } else { right }) + if y < first-row { bottom } else { top },
      inset: (x, y) => (left: indent(x), right: 0.4em, y: 0.36em),
      stroke: (x, y) => if y == 0 { (top: 0.5pt + navy) },
      ..if has-head {
        (table.header(..data.columns.map(head => table.cell(fill: navy, text(fill: white, weight: "bold", head)))),)
      },
      ..data.rows.enumerate().map(((n, row)) => row.cells.map(cell => body-cell(row, cell, n + 1 == data.rows.len()))).flatten(),
    ))
    // A short table stays whole. A tall one may break, since moving it would leave much of a page empty.
    let is-tall = measure(drawn, width: region.width).height > page-height / 4
    block(breakable: is-tall, {
      text(size: 1em / 0.88, caption(data.title))
      block(above: 0pt, below: 0.5em, sticky: data.notes != "" and not is-tall, drawn)
      if data.notes != "" { footnote-of(data) }
    })
  }
})

#let draw-chart(data, shape: "wide") = block(breakable: false, {
  caption(data.title)
  block(below: 0.4em, layout(region => {
    let drawing = if region.width < 0.7 * page-width { data.svg.narrow } else { data.svg.at(shape, default: data.svg.wide) }
    image(bytes(drawing), format: "svg", width: 100%, alt: data.title)
  }))
  set par(justify: false, spacing: 0.4em)
  if data.marks != () { text(size: 7.4pt, par(leading: 0.4em, data.marks.map(spans).join(h(0.6em) + " "))) }
  footnote-of(data)
})

// A table of one row, at the top of page one, is drawn as a strip of key figures.
#let draw-strip(data) = block(width: 100%, fill: wash, inset: (x: 4mm, y: 2.6mm), below: 0.6em, {
  set par(justify: false, leading: 0.35em)
  grid(
    columns: range(data.columns.len()).map(place => if place in data.prose_columns { 1fr } else { auto }),
    column-gutter: 6mm, row-gutter: 0.5em,
    ..data.columns.map(head => text(size: 7.6pt, fill: soft, head)),
    ..data.rows.first().cells.enumerate().map(((place, cell)) => {
      if place in data.prose_columns { spans(cell) } else { text(size: 1.15em, strong(spans(cell))) }
    }),
  )
})
