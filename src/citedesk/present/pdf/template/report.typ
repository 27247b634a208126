// This template draws a report on A4. The report is data: its strings are shown, and never evaluated.

#import "page_one.typ": *

#let report = json(bytes(sys.inputs.report))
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

#page-one(report)
#draw(report.blocks)
