// The look of the report. The same source gives the PDF and the HTML.
#import "book.typ"
#import "fitting.typ": *
#let web = sys.inputs.target == "html"
#let alone = "alone" in sys.inputs.flags // a notebook by itself, not a report
#let single = "single" in sys.inputs.flags
#let in-book = "book" in sys.inputs.flags and not web
#let wide(body) = if in-book { block(spacing: 12pt, book.wide(body)) } else { body }
#let new-chapter() = if in-book { book.new-chapter() }
#let typewriter = "DejaVu Sans Mono"
#let accent = rgb("#0b4f7c")
#let single-spaced(size, body) = {
  set text(size: size)
  set par(leading: 0.3em, first-line-indent: 0pt)
  show math.equation.where(block: false): set par(leading: 0.2em) // see for-paper
  body
}
#let new-page(nested: false) = if not web {
  if nested { colbreak(weak: true) } else { pagebreak(weak: true) }
}
#let hyphenated(body) = text(hyphenate: auto, body)
#let directed(direction, body) = if web { html.elem("div", attrs: (dir: repr(direction)), body) } else {
  set text(dir: direction)
  body
}

#let paragraph(body, continues: false) = {
  if continues and not web { par(first-line-indent: 0pt, body) } else { par(body) }
}
#let indented(body) = {
  set par(first-line-indent: (amount: if in-book { 1.3em } else { 1.5em }, all: true)) if not web
  body
}
#let aligned(side, body) = if web { html.div(style: "text-align:" + repr(side), body) } else {
  set par(first-line-indent: 0pt, justify: false)
  align(side, body)
}
#let drawn(body, tex) = if web {
  html.span(role: "img", aria-label: tex, class: "drawn", box(html.frame(body)))
} else { body }
#let missing(words) = if web { html.span(class: "missing", words) } else {
  highlight(fill: rgb("#fff3d6"), extent: 1pt, text(0.88em, fill: rgb("#6b4e00"), hyphenate: false, words))
}
#let painted(colour, fill, body) = if web {
  let rules = (("color", colour), ("background", fill)).filter(rule => rule.last() != none)
  html.span(style: rules.map(rule => rule.join(":#")).join(";"), body)
} else {
  set text(fill: rgb(colour)) if colour != none
  show math.equation: it => if fill == none { it } else { box(fill: rgb(fill), outset: (y: 0.3em), it) }
  if fill == none { body } else { highlight(fill: rgb(fill), top-edge: 0.9em, bottom-edge: -0.3em, body) }
}
#let ordered(kind, start, ..items) = {
  let made = enum(numbering: kind + ".", start: start, ..items)
  let name = (a: "lower-alpha", A: "upper-alpha", i: "lower-roman", I: "upper-roman").at(kind, default: none)
  if web and name != none { html.div(style: "--numbers:" + name, made) } else { made }
}

// Code, or what it printed. A report sets both alike; a notebook alone tells them apart.
#let styled-raw(body) = if web { html.pre(html.code(body)) } else { text(font: typewriter, hyphenate: false, ligatures: false, overhang: false, body) }
// `overlong` has the numbers of the lines of code that must be free to break anywhere.
#let verbatim(body, kind: "code", prompt: none, ratio: 1, overlong: ()) = if web { html.div(class: kind, dir: ltr, body) } else {
  let is-plain = alone and kind == "output"
  let inset = if is-plain { 2pt } else { 8pt }
  block(
    width: 100%, radius: 2pt, inset: (x: 8pt, top: if prompt == none { inset } else { 3pt }, bottom: inset),
    fill: if kind == "error" { rgb("#fdeeee") } else if not is-plain { luma(246) },
    ..if alone { (above: if kind == "code" { 15pt } else { 7pt }) },
    align(left, single-spaced(8pt * ratio, {
      set text(dir: ltr)
      set par(justify: false, leading: 0.4em)
      show raw: set text(size: 8pt * ratio)
      show raw.line: it => if it.number in overlong { loosened(it.body) } else { it }
      if prompt != none { block(below: 3pt, sticky: true, text(6.5pt, font: typewriter, fill: luma(110), prompt)) }
      body
    })),
  )
}
#let unbroken(body) = if web { body } else { box(body) }
#let rule() = if web { html.hr() } else { line(length: 100%, stroke: 0.4pt) }
#let insert(number) = if web { html.elem("div", attrs: (data-insert: number)) }
#let uncaptioned(body) = if web { html.figure(body) } else { align(center, block(body)) }
#let web-link(address, body) = link(address, if web { body } else { text(fill: accent, body) })

// A heading's footnotes and citations are not repeated in the contents.
// The context keeps them out of the PDF's bookmarks too.
#let unlisted(body) = [#context body;<unlisted>]

#let alert-colours = (
  info: "#1976d2", success: "#388e3c", warning: "#ef8a00", danger: "#d32f2f", plain: "#757575",
)
// One block's share of an alert box. The shares overlap a little, so that no seam shows.
#let alert(kind, body, first: false, last: false, sticky: false) = {
  if web { return html.div(class: "alert", style: "--colour:" + alert-colours.at(kind), body) }
  let colour = rgb(alert-colours.at(kind))
  let half-gap = if single or in-book { 0.35em } else { 0.6em }
  block(
    width: 100%, sticky: sticky, fill: colour.lighten(90%),
    inset: (x: 11pt, top: if first { 9pt } else { half-gap }, bottom: if last { 9pt } else { half-gap }),
    outset: (left: -1.5pt, bottom: if last { 0pt } else { 0.4pt }), stroke: (left: 3pt + colour),
    above: if first { 1em } else { 0pt }, below: if last { 1em } else { 0pt },
    body,
  )
}

// `smallest` is as in fitting.typ.
#let equation(body, number, alt, smallest) = {
  // On the web it is a drawing: without a math font, browsers don't stretch brackets or sums.
  if web {
    return html.div(class: "equation", {
      html.div(role: "img", aria-label: alt, html.frame(math.equation(block: true, body)))
      html.span(number)
    })
  }
  set text(dir: ltr)
  block(spacing: if in-book { 10pt } else { 14pt }, layout(room => {
    let margin = if number == none { 0pt } else { calc.max(28pt, measure(number).width + 6pt) }
    let (body, number, margin) = if margin > room.width / 4 { (body + math.wide + number, none, 0pt) } else {
      (body, number, margin)
    }
    let formula = math.equation(block: true, alt: alt, body)
    let space = room.width - 2 * margin
    let is-wide = in-book and measure(formula).width > space
    if is-wide { space += 2 * book.overhang }
    set text(size: legible-size(smallest))
    let shown = context displayed(formula, space, smallest)
    let made = grid(columns: (margin, 1fr, margin), align: (left, center + horizon, right + horizon), [], shown, number)
    if is-wide { book.wide(made) } else { made }
  }))
}
#let ruled-array(sides, across, down, cells) = box(grid(
  columns: sides.len(), align: sides.map(side => side + horizon), inset: 0.4em,
  ..across.map(y => grid.hline(y: y, stroke: 0.5pt)),
  ..down.filter(x => x <= sides.len()).map(x => grid.vline(x: x, stroke: 0.5pt)),
  ..cells.map(cell => $#box(height: 0.7em)#cell.body$),
), baseline: horizon)

#let picture(file, width, alt) = if web {
  html.div(style: "max-width:" + str(calc.round(width.pt() / 12, digits: 2)) + "rem", image(file, alt: alt))
} else {
  layout(room => {
    let whole = image(file, alt: alt, width: calc.min(width, room.width))
    if measure(whole).height > 540pt { image(file, alt: alt, height: 540pt) } else { whole }
  })
}

#let gallery(widths, pictures) = if web { html.div(class: "gallery", pictures.join()) } else {
  layout(room => {
    let gap = calc.min(6pt, room.width / 10 / widths.len())
    let ratio = calc.min(1, (room.width - gap * (widths.len() - 1)) / calc.max(widths.sum(), 1pt))
    block(breakable: false, grid(columns: widths.map(width => width * ratio), gutter: gap, align: bottom, ..pictures))
  })
}

#let tallest-whole-table = 320pt
#let bold-cell(body) = if web { body } else { strong(body) }
#let ruled(sides, header, cells, widths: none, ratio: 1) = {
  let head(..rule) = if header.len() > 0 { (table.header(..header, ..rule),) } else { () }
  if web {
    let right-aligned = sides.enumerate().filter(((n, side)) => side == right)
    let classes = right-aligned.map(((n, side)) => "right-" + str(n + 1))
    return html.div(class: ("table", ..classes), tabindex: 0, table(columns: sides.len(), ..head(), ..cells))
  }
  let shaped(..parts) = table(
    columns: if widths == none { sides.len() } else { widths },
    align: sides, stroke: none, inset: (x: 6pt * ratio, y: 3.2pt),
    table.hline(stroke: 0.8pt), ..parts, table.hline(stroke: 0.8pt),
  )
  single-spaced(10.5pt * ratio, {
    set par(justify: false, spacing: 0.7em)
    set sub(size: calc.max(0.65, 0.61 / ratio) * 1em) // so that they stay legible
    set super(size: calc.max(0.65, 0.61 / ratio) * 1em)
    layout(room => {
      let is-tall(part) = measure(part, width: room.width).height > tallest-whole-table
      let rule = table.hline(stroke: 0.4pt)
      // A heading that repeats on each page can't break, so a tall one is set as plain rows.
      let made = shaped(..if is-tall(shaped(..header)) { (..header, rule) } else { head(rule) }, ..cells)
      // Only a long table may run on to the next page.
      block(breakable: cells.len() > 20 * sides.len() or is-tall(made), made)
    })
  })
}

// A figure stays where it is written if it fits there, and otherwise goes to the top of a later page.
// Typst has no such rule. So a rehearsal floats every figure to the foot of a page, and tells which
// came late. The PDF gives each figure the same room on the same page, and so breaks its pages alike.
#let floating(name, body, follows-heading: false, follows-its-kind: false, may-be-long: false, stays: false) = {
  if web { return body }
  let (above, below) = if in-book { (15pt, 13pt) } else { (20pt, 8pt) } // and the paragraphs' own spacing
  context {
    let height() = measure(body.children.first().body, width: page.width - 2in).height
    let body = wide(body)
    if stays or may-be-long and height() > tallest-whole-table {
      // Without the flush it could overtake the one before it.
      return if follows-its-kind { place.flush() } + body
    }
    let is-told(word) = word + ":" + name in sys.inputs.floats.split()
    let in-text(body, sticky: false) = {
      v(0pt, weak: true)
      block(breakable: false, width: 100%, sticky: sticky, body)
    }
    let afloat(side) = {
      // A heading whose figure leaves must keep some text. One whose figure fits needs none.
      in-text(metadata((written: name)), sticky: follows-heading and not is-told("early"))
      place(side + center, float: true, clearance: above + below, block(breakable: false, width: 100%, body))
    }
    if sys.inputs.target == "floats" { afloat(bottom) }
    else if is-told("late") { afloat(top) }
    else { in-text(pad(top: above, bottom: below, body)) }
  }
}

// The rehearsal's keywords name the floats that are on a later or an earlier page than their place in the text.
#let tell-floats() = context {
  let told = for mark in query(metadata).filter(mark => type(mark.value) == dictionary) {
    for it in query(label(mark.value.written)) {
      let moved = it.location().page() - mark.location().page()
      if moved != 0 { if moved > 0 { " late:" } else { " early:" } + mark.value.written }
    }
  }
  set document(keywords: "" + told)
}

#let for-paper(about, body) = {
  set page(
    // A formula may reach out of its line, and so out of the first or last line of a page.
    paper: about.paper, margin: (x: 1in, y: 1in + 4.3pt),
    footer: context if alone or here().page() > 1 { align(center, text(10.5pt, counter(page).display())) },
  )
  show: if in-book { book.pages } else { it => it }
  // A line is 12 pt tall and so is the gap, which puts the baselines exactly 24 pt apart.
  set text(size: 12pt, top-edge: 0.8em, bottom-edge: -0.2em, hyphenate: false, overhang: false)
  set par(leading: 1em, spacing: 1em, justify: true, first-line-indent: 1.5em)
  set par(first-line-indent: 0pt, spacing: 1.5em) if alone
  set par(leading: 0.3em, spacing: 0.9em) if single
  // A formula may reach 70% of its own leading into the gap. Beyond that, the lines move apart.
  show math.equation.where(block: false): set par(leading: if single { 0.2em } else { 0.5em })
  set list(indent: 0.5em)
  set enum(indent: 0.5em)

  show heading: set text(fill: accent, size: 12pt, hyphenate: false)
  show heading: set par(justify: false, leading: 0.5em)
  show heading: set block(above: 22pt, below: 13pt)
  show heading.where(level: 1): set text(size: 16pt)
  show heading.where(level: 1): set block(above: 28pt, below: 15pt)
  show heading: it => if it.numbering == none or it.level > 3 { block(sticky: true, it.body) } else {
    let word = if it.level == 1 and it.supplement == [Appendix] [Appendix ]
    block(sticky: true, word + counter(heading).display(it.numbering) + h(0.8em) + it.body)
  }
  show heading.where(level: 2): set text(size: 13pt)

  show figure: set block(spacing: 20pt)
  show figure.where(kind: table): set block(breakable: true)
  show figure.where(kind: raw): set block(breakable: true)
  show figure.caption: it => block(
    sticky: it.position == top, breakable: false,
    single-spaced(10.5pt, align(left, {
      if it.numbering != none [#strong[#it.supplement #context it.counter.display(it.numbering).] ]
      it.body
    })),
  )

  set footnote.entry(indent: 0pt, gap: 6pt, clearance: 14pt)
  show footnote.entry: set text(size: 10pt)
  show footnote.entry: set par(leading: 0.3em, spacing: 0.5em, first-line-indent: 0pt)

  show raw: set text(font: typewriter, size: 1em)
  show math.equation: set text(dir: ltr)
  if in-book { book.styled(body) } else { body }
}

#let for-web(body) = {
  let columns = range(1, 25).map(n => ".right-" + str(n) + " tr > :nth-child(" + str(n) + ")")
  html.style(read("template.css") + columns.join(", ") + " { text-align: right; }")
  body
}

#let title-block(about) = {
  let lines = (about.at("subtitle", default: ""), about.author, about.course, about.date).filter(line => line != "")
  if web { return html.header({ title(); for line in lines { html.p(line) } }) }
  v(if in-book { 6pt } else { 30pt })
  align(center, {
    set par(justify: false, leading: 0.45em, spacing: 0.8em, first-line-indent: 0pt)
    set text(hyphenate: false)
    show title: set text(size: 24pt, fill: accent)
    show regex("\\S{16,}"): it => context if measure(it).width > 360pt { loose(it.text) } else { it }
    title()
    v(8pt)
    for line in lines { par(text(13pt, line)) }
  })
  v(10pt)
  rule()
}

#let headings() = {
  show <unlisted>: none
  outline(depth: 2)
}
#let contents() = if web { headings() } else if in-book { book.contents(accent) } else {
  // A summary that runs over would otherwise leave its second page nearly blank.
  block(above: 0pt, below: 0pt, height: 0pt)[#metadata(none) <summary-end>]
  context if locate(<summary-end>).page() == 1 { pagebreak(weak: true) }
  single-spaced(11pt, {
    show outline.entry: set block(above: 5pt)
    show outline.entry.where(level: 1): set block(above: 9pt)
    show outline.entry.where(level: 1): set text(weight: "bold")
    show outline.entry.where(level: 1): set outline.entry(fill: none)
    headings()
  })
}

#let numbered(pattern) = (..levels) => if levels.pos().len() <= 3 { numbering(pattern, ..levels) }

#let report(about, body) = {
  // With no date, an unchanged report stays the same byte for byte.
  set document(date: none)
  set document(title: about.title, author: if about.author == "" { () } else { about.author })
  set text(lang: "en", font: ("Libertinus Serif", "New Computer Modern", "DejaVu Sans"))
  set heading(numbering: numbered("1.1")) if not alone
  set raw(tab-size: 4)
  set figure.caption(separator: ". ")
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.where(kind: raw): set figure.caption(position: top)
  if sys.inputs.target == "floats" { tell-floats() }
  show: if web or sys.inputs.lacking == "" { it => it } else {
    it => { show regex("[" + sys.inputs.lacking + "]"): box("□"); it }
  }
  show: if web { for-web } else { for-paper.with(about) }
  if not alone { title-block(about) }
  body
}

#let summary() = heading(numbering: none, outlined: false)[Summary]
#let front-page(title) = {
  if not web { pagebreak(weak: true) }
  heading(numbering: none, outlined: false, title)
}
#let preface() = front-page[Preface]
#let volume-map() = front-page[A map of the volume]

#let references(sources) = {
  if not web { place.flush() }
  heading(numbering: none)[References]
  let number(n) = [\[#(n + 1)\]#metadata(none)#label("source-" + str(n + 1))]
  if web {
    let items = sources.enumerate().map(((n, source)) => html.li(number(n) + " " + source))
    html.elem("section", attrs: (role: "doc-bibliography"), html.ul(items.join()))
  } else {
    set par(justify: false, first-line-indent: 0pt)
    set text(size: 10.5pt) if in-book
    grid(
      columns: (auto, 1fr), column-gutter: 0.65em, row-gutter: if in-book { 8pt } else if single { 0.9em } else { 1em },
      ..sources.enumerate().map(((n, source)) => (number(n), source)).flatten(),
    )
  }
}

#let appendix(body) = {
  if not web { place.flush() }
  counter(heading).update(0)
  set heading(numbering: numbered("A.1"), supplement: [Appendix])
  body
}
