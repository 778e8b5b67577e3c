// Keeping formulas and long runs of text on the page, in type that can be read.
// A formula that is too large shrinks a little. If that is not enough, it is taken apart into terms,
// which fill as many lines as they need.
#let smallest-type = 5.02pt // space.py has it too; the excess allows for rounding
#let tallest() = page.height - 2.5in

// Text that may break anywhere. A line can always break between two boxes, whatever is beside them.
#let loose(words, style: words => words) = if sys.inputs.target == "html" { style(words) } else {
  for chunk in words.clusters().chunks(3) { style(chunk.join()) + box() + box() }
}
// The same for a line of coloured code.
#let loosened(part) = {
  if part.has("children") { part.children.map(loosened).join() }
  else if part.has("child") { part.func()(loosened(part.child), part.styles) }
  else if part.has("body") { part.func()(loosened(part.body)) }
  else if part.has("text") { loose(part.text) }
  else { part }
}
// In right-to-left text, what lies between these marks keeps its own order.
#let left-to-right(body) = "\u{2066}" + body + "\u{2069}"

// `smallest` is the size of a formula's smallest script, as a share of the size of its type.
#let legible-size(smallest) = calc.max(text.size, smallest-type / smallest)
#let least-ratio(smallest) = calc.max(0.55, smallest-type / smallest / text.size)

#let ratio-to-fit(body, room) = {
  let size = measure(body)
  calc.min(1, room / calc.max(size.width, 1pt), tallest() / calc.max(size.height, 1pt))
}
#let shrunk(body, ratio) = if ratio >= 1 { body } else {
  scale(ratio * 100%, reflow: true, box(..measure(body), body))
}

// A formula in a line may reach into the gap above and below it. This one takes all its height.
#let enclosed(body) = {
  show math.equation: set par(leading: 0pt)
  math.equation(body)
}

#let has-matrix(part) = {
  if part.func() in (math.mat, box) { true }
  else if part.has("children") { part.children.any(has-matrix) }
  else if part.has("child") { has-matrix(part.child) }
  else if part.has("body") { has-matrix(part.body) }
  else { false }
}

#let bracketed(body) = $\u{28}$.body + body + $\u{29}$.body
#let called(name, ..arguments) = math.op(name) + bracketed(arguments.pos().join($\u{2c} thick$.body))
#let listed(rows) = {
  let row(cells) = $\u{5b}$.body + cells.join($\u{2c} thick$.body) + $\u{5d}$.body
  rows.map(row).join($\u{2c}$.body + linebreak())
}

// A script that is too large follows its sign, as in TeX.
#let with-scripts(base, scripts) = {
  let attached = math.attach([], ..scripts)
  base + if measure(math.equation(attached)).width < 5 * text.size { attached } else {
    for (side, script) in scripts { (if "t" in side { [^] } else { [\_] }) + bracketed(script) }
  }
}

// A part that is too large, written in a way that can break: a fraction as ((a)/(b)), a matrix as
// a list of its rows, and so on. Brackets keep its meaning whatever stands beside it.
// The result is none if it can't be taken apart any further.
#let opened(part, is-too-wide) = {
  let kind = part.func()
  if kind == math.frac { bracketed(bracketed(part.num) + $slash$.body + bracketed(part.denom)) }
  else if kind == math.root and part.has("index") { called("root", part.index, part.radicand) }
  else if kind == math.root { bracketed($\u{221a}$.body + bracketed(part.radicand)) }
  else if kind == math.attach {
    let (base, ..scripts) = part.fields()
    let is-narrow = measure(math.equation(base)).width < 3 * text.size
    if is-narrow or base.func() == math.lr { with-scripts(base, scripts) }
    else if base.func() != math.limits { with-scripts(bracketed(base), scripts) }
    else if base.body.func() in (math.overbrace, math.underbrace) {
      called(repr(base.body.func()), base.body.body, ..scripts.values())
    } else { called("labelled", base.body, ..scripts.values()) }
  } else if kind == math.mat and part.has("column-gap") { listed(part.rows) }
  else if kind == math.mat { // aligned lines, which stay aligned if they are only too many
    let (rows, ..options) = part.fields()
    if is-too-wide or rows.len() == 1 { rows.map(row => row.join()).join(linebreak()) } else {
      let halves = rows.chunks(calc.ceil(rows.len() / 2))
      halves.map(half => math.mat(..options, ..half)).join(linebreak())
    }
  } else if kind == math.vec { part.children.map(bracketed).join(math.op("choose")) }
  else if kind == box and part.body.func() == grid {
    let cells = part.body.children.filter(child => child.func() == grid.cell)
    listed(cells.map(cell => cell.body).chunks(part.body.columns.len()))
  } else if kind == box and part.has("stroke") { called("boxed", part.body) }
  else if kind in (math.overline, math.underline, math.overbrace, math.underbrace, math.cancel) {
    called(repr(kind), part.body)
  } else if kind == math.accent { math.accent($\u{25cc}$.body, part.accent) + bracketed(part.base) }
  else if kind in (h, hide) { math.quad }
  else if kind == math.op { part.text }
  else if part.has("body") { part.body }
  else if part.has("text") and part.text.clusters().len() > 1 {
    let words = part.text.matches(regex("\\S+\\s*|\\s+")).map(found => found.text)
    (if words.len() > 1 { words } else { part.text.clusters() }).map(text).join()
  }
}

// The formula as a list of parts that each fit. `styled` gives a part the looks of those around it.
#let atoms(part, styled, room, least) = {
  if part.func() in (linebreak, [ ].func()) { return ((body: part, width: 0pt, sign: none),) }
  if part.func() == $&$.body.func() { return () }
  if part.func() == [].func() {
    return part.children.map(child => atoms(child, styled, room, least)).sum(default: ())
  }
  if part.has("child") {
    return atoms(part.child, body => styled(part.func()(body, part.styles)), room, least)
  }
  let alone = enclosed(styled(part))
  let ratio = ratio-to-fit(alone, room)
  if ratio < 1 {
    let is-one-line = part.func() in (math.lr, math.equation, text) and not has-matrix(part)
    if ratio < least or is-one-line {
      let easier = opened(part, measure(alone).width > room)
      if easier != none { return atoms(easier, styled, room, least) }
    } else {
      return ((body: box(shrunk(alone, ratio), baseline: horizon), width: room, sign: none),)
    }
  }
  ((body: styled(part), width: measure(alone).width, sign: part.at("text", default: none)),)
}

#let operators = "+−-=<>±∓×·⋅≈≤≥≠≡∼→←⇒⇔∝∈∪∩∧∨".clusters()

// A term starts at an operator, after a comma, or where the one before it has filled a line.
#let wrapped(body, styled, room, least) = {
  let gap = 0.3 * text.size // the most that a sign has on one side
  let (terms, term, width) = ((), none, 0pt)
  for atom in atoms(body, styled, room - 2 * gap, least) {
    let is-break = atom.body.func() == linebreak
    if is-break or atom.sign in operators or width + atom.width + gap > room {
      terms.push(term)
      // The empty text lets an operator keep its space.
      (term, width) = (if atom.sign in operators { $""$.body }, gap)
    }
    if is-break { terms.push(atom.body) } else {
      term += atom.body
      if atom.width > 0pt { width += atom.width + gap }
    }
    if atom.sign in (",", ";") {
      terms.push(term + math.thin)
      (term, width) = (none, 0pt)
    }
  }
  let is-kept(term) = term != none
  let boxed(term) = if term.func() == linebreak { term } else { box(enclosed(term)) }
  let lines = (..terms, term).filter(is-kept).map(boxed).join()
  if text.dir == rtl { left-to-right(lines) } else { lines }
}

// A formula in a line of text. One that is `whole` doesn't break unless it must.
#let kept-in(formula, room, smallest, whole: false) = if sys.inputs.target == "html" { formula } else {
  context {
    set text(size: legible-size(smallest))
    context if ratio-to-fit(formula, room) < 1 {
      wrapped(formula.body, body => body, room, least-ratio(smallest))
    } else if whole { box(formula) } else { formula }
  }
}

// A formula on lines of its own.
#let displayed(formula, room, smallest) = {
  let (ratio, least) = (ratio-to-fit(formula, room), least-ratio(smallest))
  if ratio >= calc.max(0.7, least) or ratio == 1 { shrunk(formula, ratio) } else {
    let lines = wrapped(formula.body, math.display, room, least)
    align(left, block(breakable: true, par(justify: false, first-line-indent: 0pt, lines)))
  }
}
