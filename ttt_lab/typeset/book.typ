// What sets a book apart from a report, on paper. template.typ has all that they share.
// The text is narrower than a report's, and figures, tables and code reach out to a report's margins.
#let overhang = 40pt
#let grey = luma(90)

#let wide(body) = block(width: 100%, pad(x: -overhang, block(width: 100%, body)))

#let chapter-name(it) = {
  (if it.supplement == [Appendix] [Appendix ] else [Chapter ]) + numbering(it.numbering, ..counter(heading).at(it.location()))
}

// A page on which a chapter opens has none.
#let running-head() = context {
  let last = query(heading.where(level: 1)).filter(it => it.location().page() <= here().page()).at(-1, default: none)
  if last != none and last.location().page() < here().page() {
    show <unlisted>: none
    set text(9.5pt, fill: grey, hyphenate: false)
    set par(justify: false, first-line-indent: 0pt)
    align(center, {
      if last.numbering != none { smallcaps(chapter-name(last)) + h(1em) }
      emph(last.body)
    })
  }
}

// A chapter's sections run on in one paragraph, so that the contents take about a page.
#let contents(accent) = {
  show <unlisted>: none
  set text(hyphenate: false)
  set par(justify: false, first-line-indent: 0pt)
  show outline.entry: it => block(above: 6pt, breakable: false, {
    let chapter = it.element.location()
    let next = query(heading.where(level: 1).after(chapter, inclusive: false)).at(0, default: none)
    let later = heading.where(level: 2).after(chapter)
    let sections = query(if next == none { later } else { later.before(next.location()) })
    let entry(section) = link(section.location(), [#section.body~#text(fill: accent, str(section.location().page()))])
    grid(
      columns: (20pt, 1fr, 24pt), align: (left, left, right), row-gutter: 2.5pt,
      ..(it.prefix(), it.body(), it.page()).map(part => link(chapter, strong(part))),
      ..if sections != () { ([], text(8.5pt, fill: grey, sections.map(entry).join([~· ]))) },
    )
  })
  outline(depth: 1)
}

#let pages(body) = {
  set page(margin: (x: 1in + overhang, top: 1.1in, bottom: 0.95in), header: running-head())
  body
}

#let styled(body) = {
  // The baselines are 14.5 pt apart, within paragraphs and between them.
  set text(size: 11.5pt, costs: (hyphenation: 150%))
  set par(leading: 3pt, spacing: 3pt, first-line-indent: 1.3em)
  show math.equation.where(block: false): set par(leading: 0.3em)
  show selector.or(list, enum): set block(spacing: 9pt)
  set list(spacing: 5pt)
  set enum(spacing: 5pt)
  show quote.where(block: true): set block(spacing: 9pt)
  show figure.caption: it => block(sticky: it.position == top, inset: (x: overhang), layout(room => {
    set block(width: 100%) if measure(it).width > room.width // only a single line is centred
    it
  }))

  show regex("\\b\\p{L}-\\p{L}+"): box // "Q-learning" keeps its Q
  show heading: set par(leading: 0.25em)
  show heading: set block(above: 19pt, below: 7pt)
  show heading.where(level: 1): set block(above: 26pt, below: 12pt)
  show heading.where(level: 1, outlined: true): set text(size: 21pt)
  show heading.where(level: 1, outlined: true): it => block(sticky: true, below: 20pt, {
    if it.numbering != none {
      block(below: 9pt, text(12pt, fill: grey, weight: "regular", tracking: 0.06em, smallcaps(chapter-name(it))))
    }
    it.body
  })
  body
}

#let new-chapter() = {
  pagebreak(weak: true)
  v(16pt)
}
