//! A graph as people read it: labelled boxes and arrows, for SVG and DOT.

mod dot;
mod layout;
mod svg;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Edge, Graph, Line, StateId, Step};
use crate::{Game, GameInfo, RuleError, listed, printable};

/// A box lists no more facts than this.
const MAX_LINES: usize = 8;
/// Longer lines are cut, in characters.
const MAX_WIDTH: usize = 44;
/// A picture has at most this many arrows per state, on average.
const ARROWS_PER_STATE: usize = 12;

pub struct Diagram {
    title: String,
    /// What was left out, in sentences.
    notes: Vec<String>,
    nodes: Vec<Node>,
    arrows: Vec<Arrow>,
    /// What the highlighted arrows are, if there are any.
    highlight: Option<String>,
}

struct Node {
    id: StateId,
    facts: Vec<String>,
    /// The facts that tell this state from the others.
    label: Vec<String>,
    initial: bool,
    /// The scores of a terminal state.
    result: Option<String>,
    /// It has transitions that are not shown.
    continues: bool,
    best: bool,
}

/// All transitions from one node to another.
struct Arrow {
    from: usize,
    to: usize,
    moves: Vec<String>,
    best: bool,
}

impl Diagram {
    /// The `most` states nearest to the start, with the `best` line highlighted. That line's states
    /// come first, as long as they take up no more than half.
    pub fn new(
        game: &dyn Game,
        graph: &Graph,
        best: Option<&Line>,
        most: usize,
    ) -> Result<Diagram, RuleError> {
        let info = game.info();
        let line = best.map_or(&[][..], |line| &line.edges);
        let mut shown = BTreeSet::new();
        for state in line.iter().take(most / 2).map(|edge| edge.to).chain(graph.ids()) {
            if shown.len() == most {
                break;
            }
            shown.insert(state);
        }
        let on_line: FxHashSet<_> = line.iter().map(|edge| edge.to).collect();
        let mut machine = game.machine();
        let mut nodes = Vec::new();
        for &id in &shown {
            machine.load(graph.snapshot(id));
            let facts = machine.facts(None)?;
            nodes.push(Node {
                id,
                facts: facts.iter().map(|fact| printable(&fact.to_string()).into()).collect(),
                label: Vec::new(),
                initial: graph.is_initial(id),
                result: graph.is_terminal(id).then(|| result(info, graph.scores(id))),
                continues: graph.is_open(id)
                    || graph.edges(id).iter().any(|e| !shown.contains(&e.to)),
                best: on_line.contains(&id),
            });
        }
        let mut notes = Vec::new();
        if nodes.len() < graph.states() {
            notes.push(format!("{} of the states are shown.", nodes.len()));
        }
        notes.extend(label(&mut nodes).map(str::to_owned));
        let at_least = if graph.stopped.is_some() { "at least " } else { "" };
        let (states, transitions) = (graph.states(), graph.transitions());
        let name = printable(info.name());
        Ok(Diagram {
            title: format!(
                "{name}: {at_least}{states} states, {transitions} transitions, {} terminal",
                graph.terminals()
            ),
            arrows: arrows(game, graph, &nodes, line),
            highlight: best.map(|line| {
                let kind = if info.seats.len() == 1 { "best plan" } else { "best play" };
                format!("{kind}, {} steps", line.path.steps.len())
            }),
            notes,
            nodes,
        })
    }
}

/// Each seat's points, in words.
pub fn scores_text(info: &GameInfo, scores: &[impl ToString]) -> String {
    let score = |(seat, points): (&String, &_)| format!("{seat} {}", ToString::to_string(points));
    listed(info.seats.iter().zip(scores).map(score), usize::MAX)
}

fn result(info: &GameInfo, scores: Option<&[i64]>) -> String {
    match scores {
        None => "no score".to_owned(),
        Some([points]) => format!("goal {points}"),
        Some(scores) => printable(&scores_text(info, scores)).into(),
    }
}

/// Chooses each node's label: all its facts if they fit, else those that are new since the start.
fn label(nodes: &mut [Node]) -> Option<&'static str> {
    let fits = nodes.iter().all(|node| node.facts.len() <= MAX_LINES);
    let initial: FxHashSet<String> = match nodes.first() {
        Some(first) if !fits => first.facts.iter().cloned().collect(),
        _ => FxHashSet::default(),
    };
    for node in nodes {
        let new = node.facts.iter().filter(|fact| node.id == 0 || !initial.contains(*fact));
        node.label = shorten(new, MAX_LINES);
    }
    (!fits).then_some("Later boxes list only the facts that state 0 lacks.")
}

/// At most `most` lines, none of them too wide.
fn shorten<'a>(lines: impl Iterator<Item = &'a String>, most: usize) -> Vec<String> {
    let cut = |line: &String| match line.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.clone(),
    };
    let mut lines: Vec<String> = lines.map(cut).collect();
    if lines.len() > most {
        let more = lines.len() - (most - 1);
        lines.truncate(most - 1);
        lines.push(format!("… {more} more"));
    }
    lines
}

fn arrows(game: &dyn Game, graph: &Graph, nodes: &[Node], line: &[Edge]) -> Vec<Arrow> {
    let positions: FxHashMap<_, _> =
        nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect();
    let best: FxHashSet<_> = line.windows(2).map(|pair| (pair[0].to, pair[1].to)).collect();
    let mut arrows = Vec::new();
    for (from, node) in nodes.iter().enumerate() {
        let edges = graph.edges(node.id);
        // A seat that makes the same move on every transition, such as `noop`, is not mentioned.
        let varies = |seat: usize| {
            let move_of = |edge| graph.step(edge).moves[seat];
            edges.iter().any(|edge| move_of(edge) != move_of(&edges[0]))
        };
        let mut mentioned: Vec<bool> = (0..game.info().seats.len()).map(varies).collect();
        if !mentioned.contains(&true) {
            mentioned.fill(true);
        }
        let mut by_target = IndexMap::<StateId, Vec<String>, FxBuildHasher>::default();
        for edge in edges.iter().filter(|edge| positions.contains_key(&edge.to)) {
            let moves = graph.step(edge).moves.iter().zip(&mentioned);
            let moves = moves.map(|(mv, mentioned)| mv.filter(|_| *mentioned)).collect();
            let mut text = Step { moves, draws: Vec::new() }.moves_text(game);
            if edge.probability < 1.0 - 1e-9 {
                let percent = (edge.probability * 1000.0).round() / 10.0;
                text = format!("{text} {percent}%");
            }
            by_target.entry(edge.to).or_default().push(printable(text.trim()).into());
        }
        arrows.extend(by_target.into_iter().map(|(to, moves)| Arrow {
            from,
            to: positions[&to],
            moves,
            best: best.contains(&(node.id, to)),
        }));
    }
    arrows
}
