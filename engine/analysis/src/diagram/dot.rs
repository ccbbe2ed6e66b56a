//! A diagram in Graphviz's DOT language, and as plain text. Both list every fact and transition.

use std::fmt::Write;

use super::Diagram;

/// Lines as one DOT string.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    // Graphviz reads HTML entities even in a quoted label.
    let escape =
        |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

impl Diagram {
    pub fn dot(&self) -> String {
        const BEST: &str = ", color=\"#c2410c\", penwidth=2.5";
        let flag = |holds: bool, attribute| if holds { attribute } else { "" };
        let mut dot = format!("digraph {{\n  label={};\n  rankdir=LR;\n", quoted([&self.title]));
        dot.push_str("  node [shape=box, style=rounded, fontname=monospace];\n");
        for node in &self.nodes {
            let style = match (node.initial, node.continues) {
                (true, _) => ", style=\"rounded,filled\", fillcolor=\"#dbeafe\"",
                (false, continues) => flag(continues, ", style=\"rounded,dashed\""),
            };
            let _ = writeln!(
                dot,
                "  s{} [label={}{style}{}{}];",
                node.id,
                quoted(node.facts.iter().chain(&node.result)),
                flag(node.result.is_some(), ", peripheries=2"),
                flag(node.best, BEST)
            );
        }
        for arrow in &self.arrows {
            let (from, to) = (self.nodes[arrow.from].id, self.nodes[arrow.to].id);
            for mv in &arrow.moves {
                let best = flag(arrow.best, BEST);
                let _ = writeln!(dot, "  s{from} -> s{to} [label={}{best}];", quoted([mv]));
            }
        }
        dot + "}\n"
    }

    /// Each state with its transitions. Those of the best line have a star.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut arrows = self.arrows.iter().peekable();
        for (position, node) in self.nodes.iter().enumerate() {
            let initial = if node.initial { ", initial" } else { "" };
            let result = node.result.as_ref().map(|result| format!(", terminal, {result}"));
            let (result, facts) = (result.unwrap_or_default(), node.facts.join("  "));
            let _ = writeln!(text, "State {}{initial}{result}: {facts}", node.id);
            while let Some(arrow) = arrows.next_if(|arrow| arrow.from == position) {
                let star = if arrow.best { '*' } else { ' ' };
                for mv in &arrow.moves {
                    let _ = writeln!(text, "  {star} {mv} -> {}", self.nodes[arrow.to].id);
                }
            }
        }
        self.highlight.iter().fold(text, |text, highlight| format!("{text}* {highlight}\n"))
    }
}
