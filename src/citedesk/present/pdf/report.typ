// This template draws a report on A4. The report is data: its strings are shown, and never evaluated.
//
// A span has `text`, and may have `kind`, `strong`, `em`, `blockquote`, `url`, `link` (to an anchor) and `anchor`.
// A block's `type` is heading, paragraph, bullets, quotation, gap, table, strip, chart or lists.

#let report = json(bytes(sys.inputs.report))

#let (ink, soft, navy, blue) = (rgb("#1c2127"), rgb("#5d6672"), rgb("#14304f"), rgb("#1756a9"))
#let (purple, amber, red, green) = (rgb("#6b2d91"), rgb("#9a4a00"), rgb("#b3261e"), rgb("#14733f"))
#let (hairline, wash, yellow) = (0.3pt + rgb("#cfd4da"), rgb("#f1f4f8"), rgb("#fff3c4"))
#let margin = (x: 17mm, top: 20mm, bottom: 18mm)
#let (page-width, page-height) = (210mm - 2 * margin.x, 297mm - margin.top - margin.bottom)
#let (body-size, side-width) = (10pt, 78mm)

// Spans

#let of-kind(kind, body) = {
  if kind == "calculation" { text(fill: purple, style: "italic", body) }
  else if kind == "assumption" { highlight(fill: yellow, extent: 0.8pt, text(fill: amber, body + sym.wj + "†")) }
  else if kind == "citation" { text(fill: blue, size: 0.8em, body) }
  else if kind == "linked" { text(fill: blue, body) }
  else { body }
}

#let anchor(name) = [#metadata(none)#label(name)]

#let linked(name, body) = context {
  let found = query(label(name))
  if found.len() > 0 { link(found.first().location(), body) } else { body }
}

#let span(data) = {
  let has(key) = data.at(key, default: none) not in (none, false)
  let body = of-kind(data.at("kind", default: none), data.text)
  if has("strong") { body = strong(body) }
  if has("em") { body = text(style: "italic", body) }
  if has("blockquote") { body = text(fill: soft, size: 0.9em, body) }
  if has("url") { body = link(data.url, text(fill: blue, body)) }
  if has("link") { body = linked(data.link, body) }
  if has("anchor") { anchor(data.anchor) }
  body
}

#let spans(items) = items.map(span).join() + []
#let words(items) = items.map(item => item.text).sum(default: "")

// Tables and charts

#let caption(title) = if title != "" {
  block(sticky: true, below: 0.5em, text(size: 0.92em, weight: "bold", fill: navy, title))
}

#let footnote-of(exhibit) = par(leading: 0.4em, text(size: 6.8pt, fill: soft, exhibit.notes))

// Return the least and the natural width of each column. Figures never wrap, and words do.
#let column-needs(data) = data.columns.enumerate().map(((place, head)) => {
  let width(body) = measure(body).width
  let widest(texts) = calc.max(0pt, ..texts.sorted(key: one => -one.len()).slice(0, calc.min(texts.len(), 3)).map(width))
  let cells = data.rows.map(row => words(row.cells.at(place)))
  let head-word = 1.12 * widest(head.split())
  let natural = calc.max(1.08 * widest(cells), head-word)
  if place in data.prose_columns {
    let word = calc.max(1.08 * widest(cells.map(cell => cell.split()).flatten()), head-word)
    (least: calc.max(calc.min(natural, 9em.to-absolute()), calc.min(word, 18em.to-absolute())), natural: natural)
  } else {
    (least: natural, natural: calc.max(natural, calc.min(1.12 * width(head), 7em.to-absolute())))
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
    let count = data.columns.len()
    let gutter = 0.8em.to-absolute()
    let needs = column-needs(data).map(need => (least: need.least + gutter, natural: need.natural + gutter))
    let shrink = calc.min(1, region.width / needs.map(need => need.least).sum())
    let has-head = data.columns.any(head => head != "")
    let first-row = if has-head { 1 } else { 0 }
    let body-cell(row, cell, last) = table.cell(
      breakable: words(cell).len() > 600,
      fill: if row.strong { wash },
      stroke: (bottom: if last { 0.5pt + navy } else { hairline }),
      if row.strong { strong(spans(cell)) } else { spans(cell) },
    )
    let drawn = text(size: shrink * 1em, table(
      columns: column-widths(needs, region.width / shrink).map(width => width * shrink),
      align: (x, y) => (if x in data.prose_columns { left } else { right }) + if y < first-row { bottom } else { top },
      inset: (x: 0.4em, y: 0.36em),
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

#let draw-chart(data) = block(breakable: false, {
  caption(data.title)
  block(below: 0.4em, layout(region => {
    let drawing = if region.width < 0.7 * page-width { data.svg.narrow } else { data.svg.wide }
    image(bytes(drawing), format: "svg", width: 100%, alt: data.title)
  }))
  set par(justify: false, spacing: 0.4em)
  text(size: 7.2pt, par(leading: 0.4em, data.marks.map(spans).join(linebreak())))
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

// An entry of the closing lists has what is said on the left, and where it comes from on the right.
#let draw-lists(data) = {
  set text(size: 7.4pt)
  set par(justify: false, leading: 0.38em)
  for group in data.groups {
    heading(level: 2, outlined: false, text(size: 9pt, group.title))
    let cells(entry) = (anchor(entry.anchor) + spans(entry.text), text(fill: soft, entry.detail))
    grid(
      columns: (1fr, 1fr), inset: (y: 0.36em, right: 3mm), stroke: (bottom: hairline),
      ..group.entries.map(cells).flatten().map(grid.cell.with(breakable: false)),
    )
  }
}

// Blocks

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
  strip: draw-strip,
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

// The page

#let company = (report.ticker, report.name).filter(part => part != "").join(" · ")
#let status = text(fill: if report.withheld { red } else { soft }, weight: if report.withheld { "bold" } else { "regular" }, report.status)

#set document(title: company + " · " + report.day, author: "citedesk", date: datetime(..report.date))
#set text(font: "Libertinus Serif", size: body-size, fill: ink, lang: report.lang, number-type: "lining")
#set par(justify: true, leading: 0.52em, spacing: 0.85em)
#set list(marker: text(fill: navy, "•"))
#set page(
  paper: "a4",
  margin: margin,
  header: context {
    set text(size: 8pt, fill: soft)
    set par(justify: false)
    let running = if here().page() > 1 { strong(company) + " · " + report.day }
    grid(columns: (auto, 1fr), column-gutter: 6mm, align: (left + bottom, right + bottom), running, status)
  },
  footer: context {
    set text(size: 7.5pt, fill: soft)
    let key = report.key.map(item => text(fill: ink, span(item))).join(h(0.9em))
    grid(
      columns: (1fr, auto, 14mm), align: (left, left, right), inset: (top: 4pt), stroke: (top: hairline),
      [#report.disclaimer citedesk #report.run], key, counter(page).display("1 / 1", both: true),
    )
  },
)

#show heading: it => context {
  let size = text.size / if it.level == 1 { 1.4 } else if it.level == 2 { 1.2 } else { 1 }
  set par(justify: false)
  set text(fill: navy, size: size * if it.level == 1 { 1.25 } else { 1.02 })
  if it.level == 1 {
    block(sticky: true, width: 100%, above: 1.15em, below: 0.6em, inset: (bottom: 0.3em), stroke: (bottom: 0.6pt + navy), it.body)
  } else {
    block(sticky: true, above: 1.1em, below: 0.6em, it.body)
  }
}

#let masthead = block(width: 100%, fill: navy, inset: (x: 5mm, y: 4mm), below: 1em, {
  set text(fill: white, size: body-size)
  set par(justify: false, leading: 0.4em)
  let badge = if report.call != none {
    let colour = (buy: green, sell: red).at(report.call.action, default: navy)
    box(fill: white, radius: 2pt, inset: (x: 4mm, y: 2.8mm), text(size: 15pt, weight: "bold", fill: colour, upper(report.call.text)))
  }
  grid(columns: (1fr, auto), column-gutter: 5mm, align: horizon, {
    block(below: 0.8em, text(size: 8.5pt, tracking: 0.06em, upper(report.kicker + " · " + report.day)))
    text(size: 19pt, if report.name == "" { strong(report.ticker) } else [#strong(report.name) (#report.ticker)])
  }, badge)
})

#let has-exhibit(section) = section.any(data => data.type in ("table", "chart"))
#let draw-sections(sections) = draw(sections.sum(default: ()))

// Page one's opening table spans the page. Its argument then runs down the left, and its exhibits down the right.
// The sections of words that follow the exhibits go under whichever column keeps the page shortest.
#let is-strip(data) = data.type == "table" and data.rows.len() == 1 and data.notes == ""
#let (opening, ..sections) = if report.page_one != () and report.page_one.first().any(is-strip) {
  report.page_one
} else {
  ((), ..report.page_one)
}
#let argument = sections.slice(0, (sections.position(has-exhibit), sections.len()).find(end => end != none))
#let exhibits = sections.filter(has-exhibit)
#let closing = sections.slice(argument.len()).filter(section => not has-exhibit(section))

#let two-columns(moved) = grid(
  columns: (1fr, side-width), column-gutter: 6mm,
  draw-sections(argument + closing.slice(0, moved)),
  { set par(justify: false); draw-sections(exhibits + closing.slice(moved)) },
)

#let height-of(body) = measure(body, width: page-width).height

#let page-one(size, moved) = {
  set text(size: size)
  masthead
  if report.headline.len() > 0 {
    block(below: 0.9em, par(justify: false, text(size: 13.5pt, weight: "semibold", fill: navy, spans(report.headline))))
  }
  for notice in (report.status_in_full, report.notice) {
    if notice != "" { callout(red, wash, notice) }
  }
  draw(opening.filter(data => data.type != "heading").map(data => if is-strip(data) { data + (type: "strip") } else { data }))
  if argument != () and exhibits != () { block(above: 1.3em, two-columns(moved)) } else { draw-sections(sections) }
  if report.small_print != "" { block(above: 1.2em, text(size: 7.4pt, fill: soft, par(leading: 0.4em, report.small_print))) }
}

// Page one is set in the largest type that fits it. If it fills too little of the page, the rest follows at once.
#context {
  let moved = range(closing.len() + 1).sorted(key: count => height-of(two-columns(count))).first()
  let fitting = (body-size, 9.5pt, 9pt, 8.5pt).find(size => height-of(page-one(size, moved)) <= page-height - 2pt)
  let drawn = page-one(if fitting == none { 9.5pt } else { fitting }, moved)
  drawn
  if fitting != none and height-of(drawn) > 0.75 * page-height { pagebreak(weak: true) }
}
#draw(report.blocks)
