// This file lays out page one, which has to stand alone.

#import "blocks.typ": *

#let masthead(report) = block(width: 100%, fill: navy, inset: (x: 5mm, y: 4mm), below: 1em, {
  set text(fill: white, size: body-size)
  set par(justify: false, leading: 0.4em)
  let badge = if report.call != none and report.call.style == "tentative" {
    box(stroke: (paint: white, thickness: 0.5pt, dash: "dashed"), radius: 2pt, inset: 2.5mm, report.call.text)
  } else if report.call != none {
    let colour = (buy: green, sell: red).at(report.call.style, default: navy)
    box(fill: white, radius: 2pt, inset: (x: 4mm, y: 2.8mm), text(size: 15pt, weight: "bold", fill: colour, upper(report.call.text)))
  }
  grid(columns: (1fr, auto), column-gutter: 5mm, align: horizon, {
    block(below: 0.8em, text(size: 8.5pt, tracking: 0.06em, upper(report.kicker + " · " + report.day)))
    text(size: 19pt, if report.name == "" { strong(report.ticker) } else [#strong(report.name) (#report.ticker)])
  }, badge)
})

#let has-exhibit(section) = section.blocks.any(data => data.type in ("table", "chart"))
#let is-strip(data) = data.type == "table" and data.rows.len() == 1 and data.notes == ""
#let draw-sections(sections) = draw(sections.map(section => section.blocks).sum(default: ()))
#let height-of(body) = measure(body, width: page-width).height

// The argument runs down the left, and the exhibits down the right. The sections of words that follow the
// exhibits go under whichever column keeps the page shortest.
#let two-columns(sections) = {
  let first-exhibit = sections.position(has-exhibit)
  if first-exhibit in (none, 0) { return draw-sections(sections) }
  let closing = sections.slice(first-exhibit).filter(section => not has-exhibit(section))
  let layouts = range(closing.len() + 1).map(at-left => grid(
    columns: (1fr, side-width), column-gutter: 6mm,
    draw-sections(sections.slice(0, first-exhibit) + closing.slice(0, at-left)),
    { set par(justify: false); draw-sections(sections.filter(has-exhibit) + closing.slice(at-left)) },
  ))
  block(above: 1.3em, layouts.sorted(key: height-of).first())
}

#let is-chart(section) = section.blocks.map(data => data.type) == ("heading", "chart")

// With a `shape`, the price chart runs across the foot of the page. Without one, it stands in the right column.
#let contents(report, opening, sections, shape: none) = {
  masthead(report)
  if report.headline != () {
    let headline = text(size: 13.5pt, weight: "semibold", fill: navy, spans(report.headline))
    block(below: 0.9em, par(justify: false, headline))
  }
  if report.status_in_full != "" { callout(red, wash, report.status_in_full) }
  for data in opening {
    if is-strip(data) { draw-strip(data) } else if data.type != "heading" { draw((data,)) }
  }
  let across = if shape == none { () } else { sections.filter(is-chart) }
  two-columns(sections.filter(section => section not in across))
  for section in across { block(above: 1.3em, draw-chart(section.blocks.last(), shape: shape)) }
  let small-print = (report.small_print + " " + report.notice).trim()
  if small-print != "" {
    block(above: 1.2em, text(size: 7.4pt, fill: soft, par(leading: 0.4em, small-print)))
  }
}

// Page one has the largest chart and type that fit it. If none does, the sections that may follow it do so.
// If it fills too little of the page, the rest of the report starts at once.
#let page-one(report) = context {
  let (opening, sections) = ((), report.page_one)
  if sections != () and sections.first().blocks.any(is-strip) { opening = sections.remove(0).blocks }
  let fitting(body, sizes) = {
    let size = sizes.find(size => height-of(text(size: size, body)) <= page-height - 2pt)
    if size != none { text(size: size, body) }
  }
  let whole = contents(report, opening, sections)
  let (drawn, following) = (fitting(contents(report, opening, sections, shape: "tall"), (10pt, 9.5pt)), ())
  if drawn == none { drawn = fitting(contents(report, opening, sections, shape: "wide"), (10pt, 9.5pt, 9pt, 8.6pt)) }
  if drawn == none { drawn = fitting(whole, (9.5pt, 9pt, 8.6pt)) }
  if drawn == none {
    let shorter = contents(report, opening, sections.filter(section => not section.may_follow), shape: "wide")
    drawn = fitting(shorter, (10.5pt, 10pt, 9.5pt, 9pt, 8.6pt, 8.2pt))
    following = sections.filter(section => section.may_follow)
  }
  if drawn == none { return whole }
  drawn
  if height-of(drawn) > 0.75 * page-height { pagebreak(weak: true) }
  draw-sections(following)
}
