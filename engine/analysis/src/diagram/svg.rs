//! A diagram as a picture.
//!
//! Styles are attributes and arrowheads are shapes, since slide programs ignore CSS and markers.

use std::fmt::Write;

use agon_core::listed;

use super::layout::ColumnLayout;
use super::placement::{LINE, PADDING, Placement, Route, text_width};
use super::{Diagram, StateBox};

const INK: &str = "#1e293b";
const GREY: &str = "#64748b";
const BEST: &str = "#c2410c";
const INITIAL: &str = "#dbeafe";
const TERMINAL: &str = "#334155";

const MARGIN: f64 = 24.0;
const HEADING: f64 = 40.0;

fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn write_text(svg: &mut String, (x, y): (f64, f64), style: &str, text: &str) {
    let _ = writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(text));
}

fn write_box(svg: &mut String, (x, y): (f64, f64), (width, height): (f64, f64), style: &str) {
    let size = format!(r#"width="{width:.1}" height="{height:.1}""#);
    let _ = writeln!(svg, r#"<rect x="{x:.1}" y="{y:.1}" {size} rx="6" {style}/>"#);
}

impl StateBox {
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

    fn write_line(&self, svg: &mut String, layout: &ColumnLayout) {
        let [start, end] = self.ports;
        let (path, ways) = if self.is_drop() {
            let (top, bottom) = (start.1 + self.inset(0), end.1 - self.inset(1));
            (format!("M{:.1} {top:.1}V{bottom:.1}", start.0), [(0.0, -1.0), (0.0, 1.0)])
        } else {
            let (path, inwards) = self.curve(layout);
            (path, [(-1.0, 0.0), (inwards, 0.0)])
        };
        let (colour, weight) = (self.colour(), if self.best { 3.0 } else { 1.3 });
        let style = format!(r#"fill="none" stroke="{colour}" stroke-width="{weight}""#);
        let _ = writeln!(svg, r#"<path d="{path}" {style}/>"#);
        for end in (0..2).filter(|end| self.heads[*end]) {
            let ((x, y), (dx, dy), half) = (self.ports[end], ways[end], 3.5 + weight / 1.5);
            let corner = |side: f64| {
                format!("L{:.1} {:.1}", x - 10.0 * dx + side * dy, y - 10.0 * dy + side * dx)
            };
            let head = format!("M{x:.1} {y:.1}{}{}z", corner(half), corner(-half));
            let _ = writeln!(svg, r#"<path d="{head}" fill="{colour}"/>"#);
        }
    }

    /// How far from its box the line ends, to leave an arrowhead its point.
    fn inset(&self, end: usize) -> f64 {
        if self.heads[end] { 7.0 } else { 1.0 }
    }

    /// The path through the columns, and the way in which it meets its last box: 1 is rightwards.
    fn curve(&self, layout: &ColumnLayout) -> (String, f64) {
        let column = |index: usize| layout.items[self.items[index]].column;
        let last = self.items.len() - 1;
        let turns_back = column(0) == column(last);
        let [start, end] = self.ports;
        // Each piece is level and crosses a column; curves join the pieces.
        let mut pieces = vec![(
            start.0 + self.inset(0),
            layout.columns[column(0)].1.max(start.0 + 9.0),
            start.1,
        )];
        for item in self.items[1..last].iter().map(|item| &layout.items[*item]) {
            let (left, right) = layout.columns[item.column];
            pieces.push((left, if turns_back { left } else { right }, item.y));
        }
        let (left, right) = layout.columns[column(last)];
        let inwards = if turns_back { -1.0 } else { 1.0 };
        let edge = if turns_back { right.max(end.0 + 9.0) } else { left.min(end.0 - 9.0) };
        pieces.push((edge, end.0 - inwards * self.inset(1), end.1));
        if turns_back {
            let (x, _, y) = pieces[1];
            let (middle, turn) = (layout.centre(self.items[1]).0, 5_f64.copysign(end.1 - start.1));
            pieces.splice(1..2, [(x, middle, y - turn), (middle, x, y + turn)]);
        }
        let mut path = format!("M{:.1} {:.1}H{:.1}", pieces[0].0, start.1, pieces[0].1);
        for [(_, x0, y0), (x1, x2, y1)] in pieces.array_windows() {
            let bend = (x0 + x1) / 2.0;
            let _ = write!(path, "C{bend:.1} {y0:.1} {bend:.1} {y1:.1} {x1:.1} {y1:.1}H{x2:.1}");
        }
        (path, inwards)
    }

    fn write_label(&self, svg: &mut String, layout: &ColumnLayout) {
        let (item, lines) = &self.label;
        let size = (text_width(lines) + 4.0, lines.len() as f64 * LINE);
        let [start, end] = self.ports;
        let middle = (start.0, (start.1 + end.1) / 2.0);
        let (x, y) = if self.is_drop() { middle } else { layout.centre(*item) };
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

impl Diagram {
    pub fn svg(&self) -> String {
        self.flowed().picture()
    }

    fn picture(&self) -> String {
        let placement = Placement::for_slide(self);
        let Placement { layout, routes, left_out, .. } = &placement;

        let mut legend = vec!["Blue: initial. A band gives a terminal state's score.".to_owned()];
        legend.extend(self.highlight.iter().map(|best| format!("Thick orange: {best}.")));
        let continues = self.nodes.iter().any(|node| node.continues);
        legend.extend(continues.then(|| "Dashed: play goes on outside the picture.".to_owned()));
        let mut notes = self.notes.clone();
        notes.extend((*left_out > 0).then(|| format!("{left_out} arrows are left out.")));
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
        routes.iter().for_each(|route| route.write_line(&mut svg, layout));
        routes.iter().for_each(|route| route.write_label(&mut svg, layout));
        for (index, node) in self.nodes.iter().enumerate() {
            node.write(&mut svg, placement.centre(index));
        }
        svg + "</g>\n</svg>\n"
    }
}
