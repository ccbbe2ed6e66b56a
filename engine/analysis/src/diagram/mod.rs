//! A graph as people read it: labelled boxes and arrows, for SVG and DOT.

mod dot;
mod labels;
mod layout;
mod placement;
mod svg;

use std::collections::BTreeSet;

use agon_core::{Game, GameInfo, RuleError, listed, printable};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::labels::{LineBreaks, labels, shorten};
use self::placement::Placement;
use super::{Edge, Graph, Line, StateId, Step};

/// A graph of up to so many states is shown whole, and of a larger one no more than this.
pub const FEW_STATES: usize = 50;

#[derive(Clone)]
pub struct Diagram {
    title: String,
    /// What was left out, in sentences.
    notes: Vec<String>,
    nodes: Vec<StateBox>,
    arrows: Vec<Arrow>,
    /// What the highlighted arrows are, if there are any.
    highlight: Option<String>,
}

#[derive(Clone)]
struct StateBox {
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
#[derive(Clone)]
struct Arrow {
    from: usize,
    to: usize,
    moves: Vec<String>,
    best: bool,
}

impl Diagram {
    /// The whole of a small graph, and of a larger one as much as can be read on a slide.
    pub fn for_slide(
        game: &dyn Game,
        graph: &Graph,
        best: Option<&Line>,
    ) -> Result<Diagram, RuleError> {
        let mut most = FEW_STATES;
        loop {
            let diagram = Diagram::new(game, graph, best, most)?;
            let is_legible = || Placement::for_slide(&diagram.flowed()).is_legible();
            if graph.states() <= FEW_STATES || most <= 12 || is_legible() {
                return Ok(diagram);
            }
            most -= most / 8;
        }
    }

    /// How many states it shows.
    pub fn states(&self) -> usize {
        self.nodes.len()
    }

    /// The same with the labels in the lines that suit a slide best.
    fn flowed(&self) -> Diagram {
        let flowed = |flow: &LineBreaks| {
            let mut diagram = self.clone();
            diagram.nodes.iter_mut().for_each(|node| node.label = flow.lines(&node.label));
            diagram
        };
        let flows =
            &LineBreaks::ALL[..if self.suits_a_slide() { LineBreaks::ALL.len() } else { 1 }];
        placement::smallest(flows.iter().map(flowed), |diagram| {
            Placement::for_slide(diagram).extent()
        })
    }

    /// At most `most` states, with the `best` line highlighted.
    pub fn new(
        game: &dyn Game,
        graph: &Graph,
        best: Option<&Line>,
        most: usize,
    ) -> Result<Diagram, RuleError> {
        let info = game.info();
        let line = best.map_or(&[][..], |line| &line.edges);
        let shown = nearest(graph, line, most);
        let on_line: FxHashSet<_> = line.iter().map(|edge| edge.to).collect();
        let mut machine = game.machine();
        let facts = shown.iter().map(|id| {
            machine.load(graph.snapshot(*id));
            machine.facts(None)
        });
        let facts = facts.collect::<Result<Vec<_>, _>>()?;
        let (labels, mut notes) = labels(&facts);
        let mut nodes = Vec::new();
        for ((&id, facts), label) in shown.iter().zip(facts).zip(labels) {
            nodes.push(StateBox {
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
        if nodes.len() < graph.states() {
            notes.insert(0, format!("{} of the states are shown.", nodes.len()));
        }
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
                let steps = line.path.steps.len();
                format!("{kind}, {steps} step{}", if steps == 1 { "" } else { "s" })
            }),
            notes,
            nodes,
        })
    }
}

/// The states of the line, up to five sixths of `most`, and then those nearest to it. Without a
/// line they are those nearest to one initial state, since a game with chance can have thousands.
fn nearest(graph: &Graph, line: &[Edge], most: usize) -> BTreeSet<StateId> {
    let spine = line.iter().take(most - most / 6).map(|edge| edge.to);
    let (mut shown, mut next): (IndexSet<_, FxBuildHasher>, _) = (spine.collect(), 0);
    let mut others = graph.ids();
    while shown.len() < most {
        if let Some(&state) = shown.get_index(next) {
            shown.extend(graph.edges(state).iter().map(|edge| edge.to));
            next += 1;
        } else if let Some(state) = others.next() {
            shown.insert(state);
        } else {
            break;
        }
    }
    shown.into_iter().take(most).collect()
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

fn arrows(game: &dyn Game, graph: &Graph, nodes: &[StateBox], line: &[Edge]) -> Vec<Arrow> {
    let positions: FxHashMap<_, _> =
        nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect();
    let best: FxHashSet<_> = line.array_windows().map(|[edge, next]| (edge.to, next.to)).collect();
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
