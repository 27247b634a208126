// This file holds the colours and measures, and draws text.
//
// A span has `text`, and may have `kind`, `strong`, `em`, `blockquote`, `url`, `link` (to an anchor) and `anchor`.

#let (ink, soft, navy, blue) = (rgb("#1c2127"), rgb("#5d6672"), rgb("#14304f"), rgb("#1756a9"))
#let (red, green) = (rgb("#b3261e"), rgb("#14733f"))
#let (hairline, wash) = (0.3pt + rgb("#cfd4da"), rgb("#f1f4f8"))
#let margin = (x: 17mm, top: 20mm, bottom: 18mm)
#let (page-width, page-height) = (210mm - 2 * margin.x, 297mm - margin.top - margin.bottom)
#let (body-size, side-width) = (10pt, 82mm)

#let of-kind(kind, body) = {
  if kind == "calculation" { text(style: "italic", body) }
  else if kind == "assumption" { body + sym.wj + super(typographic: false, size: 0.75em, baseline: -0.25em, "†") }
  else if kind == "citation" { text(fill: blue, size: 0.8em, body) }
  else if kind == "detail" { text(fill: soft, body) }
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
