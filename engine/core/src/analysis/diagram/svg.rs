//! A diagram as a picture. Time runs from left to right; states and moves take turns in columns.
//!
//! Styles are attributes and arrowheads are shapes, since slide programs ignore CSS and markers.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::{ARROWS_PER_STATE, Arrow, Diagram, Node, shorten};
use crate::listed;

const INK: &str = "#1e293b";
const GREY: &str = "#64748b";
const BEST: &str = "#c2410c";
const INITIAL: &str = "#dbeafe";
const TERMINAL: &str = "#334155";

/// Of one character and of one line, at the picture's font size.
const GLYPH: f64 = 8.45;
const LINE: f64 = 17.0;
const PADDING: f64 = 7.0;
/// Between two boxes of a column.
const SPACING: f64 = 26.0;
const MARGIN: f64 = 24.0;
const HEADING: f64 = 40.0;

/// An arrow's way through the layout, from its left end.
struct Route<'a> {
    arrow: &'a Arrow,
    items: Vec<usize>,
    /// Whether the first and the last item get an arrowhead.
    heads: [bool; 2],
    /// Where the route meets those two items.
    ports: [(f64, f64); 2],
    label: (usize, Vec<String>),
    best: bool,
}

fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn text_width<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    // East Asian scripts and emoji take two cells of a monospaced font.
    let cells = |line: &String| line.chars().map(|c| 1 + usize::from(c >= '\u{2e80}')).sum();
    lines.into_iter().map(cells).max().unwrap_or(0) as f64 * GLYPH
}

fn write_text(svg: &mut String, (x, y): (f64, f64), style: &str, text: &str) {
    let _ = writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(text));
}

fn write_box(svg: &mut String, (x, y): (f64, f64), (width, height): (f64, f64), style: &str) {
    let size = format!(r#"width="{width:.1}" height="{height:.1}""#);
    let _ = writeln!(svg, r#"<rect x="{x:.1}" y="{y:.1}" {size} rx="6" {style}/>"#);
}

impl Node {
    fn size(&self) -> (f64, f64) {
        let width = text_width(self.label.iter().chain(&self.result)).max(4.0 * GLYPH);
        let band = if self.result.is_some() { LINE + PADDING } else { 0.0 };
        (width + 2.0 * PADDING, self.label.len().max(1) as f64 * LINE + 1.5 * PADDING + band)
    }

    fn write(&self, svg: &mut String, (x, y): (f64, f64)) {
        let (width, height) = self.size();
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        let _ = writeln!(svg, "<g><title>{}</title>", escape(&self.facts.join("\n")));
        let fill = if self.initial { INITIAL } else { "white" };
        let (stroke, weight) = if self.best { (BEST, 2.5) } else { (TERMINAL, 1.2) };
        let dashes = if self.continues { r#" stroke-dasharray="6 4""# } else { "" };
        let style = format!(r#"fill="{fill}" stroke="{stroke}" stroke-width="{weight}"{dashes}"#);
        write_box(svg, (left, top), (width, height), &style);
        let name = format!("{}{}", self.id, if self.initial { " start" } else { "" });
        write_text(
            svg,
            (left + 2.0, top - 4.0),
            &format!(r#"font-size="12" fill="{GREY}""#),
            &name,
        );
        for (line, row) in self.label.iter().zip(1..) {
            write_text(svg, (left + PADDING, top + 2.0 + f64::from(row) * LINE), "", line);
        }
        if let Some(result) = &self.result {
            let (band, bottom) = (LINE + PADDING, top + height);
            write_box(svg, (left, bottom - band), (width, band), &format!(r#"fill="{stroke}""#));
            let style = r#"text-anchor="middle" font-weight="bold" fill="white""#;
            write_text(svg, (x, bottom - PADDING), style, result);
        }
        svg.push_str("</g>\n");
    }
}

impl Route<'_> {
    fn colour(&self) -> &'static str {
        if self.best { BEST } else { GREY }
    }

    fn write_line(&self, svg: &mut String, layout: &Layout) {
        let column = |index: usize| layout.items[self.items[index]].column;
        let last = self.items.len() - 1;
        let turns_back = column(0) == column(last);
        let [start, end] = self.ports;
        // Each piece is level and crosses a column; curves join the pieces.
        let mut pieces =
            vec![(start.0 + 1.0, layout.columns[column(0)].1.max(start.0 + 9.0), start.1)];
        for item in self.items[1..last].iter().map(|item| &layout.items[*item]) {
            let (left, right) = layout.columns[item.column];
            pieces.push((left, if turns_back { left } else { right }, item.y));
        }
        let (left, right) = layout.columns[column(last)];
        let inwards = if turns_back { -1.0 } else { 1.0 };
        let edge = if turns_back { right.max(end.0 + 9.0) } else { left.min(end.0 - 9.0) };
        pieces.push((edge, end.0 - inwards, end.1));
        if turns_back {
            let (x, _, y) = pieces[1];
            let (middle, turn) = (layout.centre(self.items[1]).0, 5_f64.copysign(end.1 - start.1));
            pieces.splice(1..2, [(x, middle, y - turn), (middle, x, y + turn)]);
        }
        let short = |head: bool| if head { 6.0 } else { 0.0 };
        let count = pieces.len();
        pieces[0].0 += short(self.heads[0]);
        pieces[count - 1].1 -= short(self.heads[1]) * inwards;
        let mut path = format!("M{:.1} {:.1}H{:.1}", pieces[0].0, start.1, pieces[0].1);
        for pair in pieces.windows(2) {
            let ((_, x0, y0), (x1, x2, y1)) = (pair[0], pair[1]);
            let bend = (x0 + x1) / 2.0;
            let _ = write!(path, "C{bend:.1} {y0:.1} {bend:.1} {y1:.1} {x1:.1} {y1:.1}H{x2:.1}");
        }
        let (colour, weight) = (self.colour(), if self.best { 3.0 } else { 1.3 });
        let style = format!(r#"fill="none" stroke="{colour}" stroke-width="{weight}""#);
        let _ = writeln!(svg, r#"<path d="{path}" {style}/>"#);
        for (has_head, (x, y), way) in [(self.heads[0], start, -1.0), (self.heads[1], end, inwards)]
        {
            if has_head {
                let (back, half) = (-10.0 * way, 3.5 + weight / 1.5);
                let head = format!("M{x:.1} {y:.1}l{back} {half:.1}v{:.1}z", -2.0 * half);
                let _ = writeln!(svg, r#"<path d="{head}" fill="{colour}"/>"#);
            }
        }
    }

    fn write_label(&self, svg: &mut String, layout: &Layout) {
        let (item, lines) = &self.label;
        let (x, y) = layout.centre(*item);
        let size = (text_width(lines) + 4.0, lines.len() as f64 * LINE);
        if lines.iter().all(String::is_empty) {
            return;
        }
        let _ = writeln!(svg, "<g><title>{}</title>", escape(&listed(&self.arrow.moves, 100)));
        write_box(svg, (x - size.0 / 2.0, y - size.1 / 2.0), size, r#"fill="white""#);
        let look =
            if self.best { format!(r#" fill="{BEST}" font-weight="bold""#) } else { String::new() };
        for (line, row) in lines.iter().zip(1..) {
            let baseline = y - size.1 / 2.0 + f64::from(row) * LINE - 4.0;
            write_text(svg, (x, baseline), &format!(r#"text-anchor="middle"{look}"#), line);
        }
        svg.push_str("</g>\n");
    }
}

/// A long move by itself is broken in two. Width is what makes the text on a slide small.
fn label_lines(moves: &[String]) -> Vec<String> {
    if let [only] = moves
        && only.len() > 11
        && let Some((at, _)) =
            only.match_indices(' ').min_by_key(|(at, _)| at.abs_diff(only.len() / 2))
    {
        return shorten([only[..at].to_owned(), only[at + 1..].to_owned()].iter(), 2);
    }
    shorten(moves.iter(), 3)
}

impl Diagram {
    pub fn svg(&self) -> String {
        let mut layout = Layout::default();
        for (node, depth) in self.nodes.iter().zip(self.depths()) {
            let (width, height) = node.size();
            layout.add(2 * depth, width, height + SPACING);
        }
        let (mut routes, left_out) = self.routes(&mut layout);
        layout.arrange();
        routes.iter().for_each(|route| layout.straighten(&route.items[1..route.items.len() - 1]));
        self.spread_ports(&mut routes, &layout);
        routes.sort_by_key(|route| route.best);

        let mut legend = vec!["Blue: initial. A band gives a terminal state's score.".to_owned()];
        legend.extend(self.highlight.iter().map(|best| format!("Thick orange: {best}.")));
        let continues = self.nodes.iter().any(|node| node.continues);
        legend.extend(continues.then(|| "Dashed: play goes on outside the picture.".to_owned()));
        let mut notes = self.notes.clone();
        notes.extend((left_out > 0).then(|| format!("{left_out} arrows are left out.")));
        let footer = [legend.join(" "), notes.join(" ")];

        let width = layout.width.max(text_width(&footer)).max(1.4 * text_width([&self.title]));
        let (width, height) =
            (width + 2.0 * MARGIN, layout.height + HEADING + 2.0 * (MARGIN + LINE));
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0} {height:.0}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="{INK}">
<rect width="100%" height="100%" fill="white"/>
"#
        );
        write_text(
            &mut svg,
            (MARGIN, MARGIN + 12.0),
            r#"font-size="19" font-weight="bold""#,
            &self.title,
        );
        for (line, above) in footer.iter().zip([LINE + 2.0, 0.0]) {
            write_text(
                &mut svg,
                (MARGIN, height - 14.0 - above),
                &format!(r#"fill="{GREY}""#),
                line,
            );
        }
        let _ = writeln!(svg, r#"<g transform="translate({MARGIN} {})">"#, MARGIN + HEADING - 4.0);
        routes.iter().for_each(|route| route.write_line(&mut svg, &layout));
        routes.iter().for_each(|route| route.write_label(&mut svg, &layout));
        for (item, node) in self.nodes.iter().enumerate() {
            node.write(&mut svg, layout.centre(item));
        }
        svg + "</g>\n</svg>\n"
    }

    /// Each node's distance from the start, along the arrows shown.
    fn depths(&self) -> Vec<usize> {
        let mut depths: Vec<_> = self.nodes.iter().map(|node| node.initial.then_some(0)).collect();
        let mut queue: Vec<usize> = (0..depths.len()).filter(|at| depths[*at].is_some()).collect();
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            next += 1;
            let first = self.arrows.partition_point(|arrow| arrow.from < from);
            for arrow in self.arrows[first..].iter().take_while(|arrow| arrow.from == from) {
                if depths[arrow.to].is_none() {
                    depths[arrow.to] = depths[from].map(|depth| depth + 1);
                    queue.push(arrow.to);
                }
            }
        }
        depths.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// Adds each arrow's way to the layout, and counts those for which there is no room. An arrow
    /// and its reverse share a route if they have the same moves.
    fn routes(&self, layout: &mut Layout) -> (Vec<Route<'_>>, usize) {
        let mut routes: Vec<Route<'_>> = Vec::new();
        let mut by_ends = FxHashMap::<_, usize>::default();
        let mut left_out = 0;
        for arrow in &self.arrows {
            let reverse = by_ends.get(&(arrow.to, arrow.from)).map(|route| &mut routes[*route]);
            if let Some(reverse) = reverse.filter(|route| route.arrow.moves == arrow.moves) {
                reverse.heads = [true; 2];
                reverse.best |= arrow.best;
                continue;
            }
            let (from, to) = (layout.items[arrow.from].column, layout.items[arrow.to].column);
            if layout.items.len() > 2 * ARROWS_PER_STATE * self.nodes.len() && !arrow.best {
                left_out += 1;
                continue;
            }
            let backwards = to < from;
            let (left, right) =
                if backwards { (arrow.to, arrow.from) } else { (arrow.from, arrow.to) };
            let lines = label_lines(&arrow.moves);
            let labelled = if backwards { from - 1 } else { from + 1 };
            let (mut items, mut label) = (vec![left], 0);
            for column in from.min(to) + 1..from.max(to).max(labelled + 1) {
                items.push(if column == labelled {
                    label = layout.add(
                        column,
                        text_width(&lines) + 4.0,
                        lines.len() as f64 * LINE + 8.0,
                    );
                    label
                } else {
                    layout.add(column, 0.0, 10.0)
                });
            }
            items.push(right);
            items.windows(2).for_each(|pair| layout.link(pair[0], pair[1]));
            by_ends.insert((arrow.from, arrow.to), routes.len());
            let (heads, ports) = ([backwards, !backwards], [(0.0, 0.0); 2]);
            routes.push(Route {
                arrow,
                items,
                heads,
                ports,
                label: (label, lines),
                best: arrow.best,
            });
        }
        (routes, left_out)
    }

    /// Spreads the routes that meet one side of a box along it, in the order in which they leave.
    fn spread_ports(&self, routes: &mut [Route<'_>], layout: &Layout) {
        let mut ends = Vec::new();
        for (index, Route { items, .. }) in routes.iter().enumerate() {
            let last = items.len() - 1;
            for (end, node, next) in [(0, items[0], items[1]), (1, items[last], items[last - 1])] {
                let on_right = layout.items[next].column > layout.items[node].column;
                ends.push(((node, on_right), layout.items[next].y, index, end));
            }
        }
        ends.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for side in ends.chunk_by(|a, b| a.0 == b.0) {
            let (node, on_right) = side[0].0;
            let ((x, y), (width, height)) = (layout.centre(node), self.nodes[node].size());
            let x = if on_right { x + width / 2.0 } else { x - width / 2.0 };
            for ((_, _, route, end), place) in side.iter().zip(1..) {
                let share = f64::from(place) / (side.len() + 1) as f64;
                routes[*route].ports[*end] = (x, y + (share - 0.5) * height);
            }
        }
    }
}
