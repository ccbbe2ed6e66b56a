//! A graph as people read it: labelled boxes and arrows, for SVG and DOT.

mod dot;
mod labels;
mod layout;
mod plan;
mod svg;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::labels::{labels, shorten};
use super::{Edge, Graph, Line, StateId, Step};
use crate::{Game, GameInfo, RuleError, listed, printable};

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
    /// At most `most` states, with the `best` line highlighted. That line's states come first, as
    /// long as they take up no more than half, then those one step off it, then those nearest to
    /// the start.
    pub fn new(
        game: &dyn Game,
        graph: &Graph,
        best: Option<&Line>,
        most: usize,
    ) -> Result<Diagram, RuleError> {
        let info = game.info();
        let line = best.map_or(&[][..], |line| &line.edges);
        let mut shown = BTreeSet::new();
        let spine = line.iter().take(most / 2).map(|edge| edge.to);
        let ribs = spine.clone().flat_map(|state| graph.edges(state)).map(|edge| edge.to);
        for state in spine.chain(ribs).chain(graph.ids()) {
            if shown.len() == most {
                break;
            }
            shown.insert(state);
        }
        let on_line: FxHashSet<_> = line.iter().map(|edge| edge.to).collect();
        let mut machine = game.machine();
        let facts = shown.iter().map(|id| {
            machine.load(graph.snapshot(*id));
            machine.facts(None)
        });
        let facts = facts.collect::<Result<Vec<_>, _>>()?;
        let (labels, note) = labels(&facts);
        let mut nodes = Vec::new();
        for ((&id, facts), label) in shown.iter().zip(facts).zip(labels) {
            nodes.push(Node {
                id,
                facts: facts.iter().map(|fact| printable(&fact.to_string()).into()).collect(),
                label,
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
        notes.extend(note.map(str::to_owned));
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
