//! Best play: a shortest best plan for one seat, or the value when seats take turns.

use agon_core::{Game, GameInfo, Seat, Seats};

use super::choices::Choices;
use super::explore::Visitor;
use super::graph::Backward;
use super::values::{Objective, Values, is_near};
use super::{Edge, Flaw, Graph, Meter, Path, StateId, Stopped};

/// A game that no size of search would solve.
#[derive(Debug, thiserror::Error)]
pub enum Unsolvable {
    #[error("it has hidden information, and best play there needs mixed strategies")]
    Secrets,
    #[error("{0} and {1} choose at the same time, and best play there needs mixed strategies")]
    Simultaneous(String, String),
    #[error("no play ever ends it")]
    Endless,
    #[error("its rules fail")]
    Rules(Box<Flaw>),
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// How many states the search saw.
    pub states: usize,
    pub answer: Answer,
    /// A line of best play. Without an exact answer, one in which a seat gets what it is sure of.
    pub line: Option<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Each seat's points under best play; with chance, their expectation.
    Exact(Vec<f64>),
    /// The points that each seat can make sure of, if any. Without `stopped`, the value is open
    /// because it depends on what endless play is worth.
    Bounds { secured: Vec<Option<f64>>, stopped: Option<Stopped> },
}

/// One play of a game from its start to an end.
#[derive(Clone, Debug)]
pub struct Line {
    pub path: Path,
    /// The same in the graph. The first edge is the one into the initial state.
    pub edges: Vec<Edge>,
    pub scores: Vec<i64>,
}

/// The points between which every score lies, unless the search has shown that claim to be false.
fn score_range(info: &GameInfo, graph: &Graph) -> Option<(i64, i64)> {
    let mut seen = graph.results.iter().flatten();
    info.score_range.filter(|(bottom, top)| seen.all(|points| (bottom..=top).contains(&points)))
}

/// Ends the search as soon as the rest cannot matter.
struct Shortcut {
    /// The range of a single seat's points, if there is no chance. Nothing beats its top.
    range: Option<(i64, i64)>,
    checked: usize,
    simultaneous: Option<Seats>,
}

impl Visitor for Shortcut {
    fn ends_at(&mut self, graph: &Graph, _: StateId, choices: &Choices) -> bool {
        let new = || graph.results.as_slice()[self.checked..].iter().map(|points| points[0]);
        self.range.take_if(|(bottom, top)| new().any(|points| points < *bottom || points > *top));
        let is_solved = self.range.is_some_and(|(_, top)| new().any(|points| points == top));
        self.checked = graph.results.len();
        self.simultaneous = Some(choices.choosers()).filter(|choosers| choosers.len() > 1);
        is_solved || self.simultaneous.is_some() || !graph.flaws.is_empty()
    }
}

/// Searches the game and solves it, by points alone: tie-breaks do not count.
pub fn solve(game: &dyn Game, meter: &mut Meter<'_>) -> Result<Solution, Unsolvable> {
    let info = game.info();
    if info.has_secrets {
        return Err(Unsolvable::Secrets);
    }
    let is_puzzle = info.seats.len() == 1 && !info.has_chance;
    let range = info.score_range.filter(|_| is_puzzle);
    let mut shortcut = Shortcut { range, checked: 0, simultaneous: None };
    let mut graph = Graph::explore_with(game, meter, &mut shortcut);
    if let Some(choosers) = shortcut.simultaneous {
        let names: Vec<_> = choosers.iter().map(|seat| &info.seats[seat]).collect();
        return Err(Unsolvable::Simultaneous(names[0].clone(), names[1].clone()));
    }
    if !graph.flaws.is_empty() {
        return Err(Unsolvable::Rules(graph.flaws.swap_remove(0).into()));
    }
    if graph.stopped.is_none() && graph.results.is_empty() {
        return Err(Unsolvable::Endless);
    }
    Ok(solve_graph(info, &graph))
}

/// The best plan or principal line of a graph that is already built, if the game has one.
pub fn best_line(info: &GameInfo, graph: &Graph) -> Option<Line> {
    let takes_turns = |state: StateId| {
        let mut options = graph.options(state).map(|option| &graph.step(&option[0]).moves);
        let (first, chooser) = (options.next(), graph.chooser(state));
        options.all(|moves| {
            let differs = |seat: &Seat| first.is_some_and(|first| first[*seat] != moves[*seat]);
            (0..moves.len()).filter(differs).all(|seat| seat == chooser)
        })
    };
    let is_solvable = !info.has_secrets && graph.flaws.is_empty() && graph.ids().all(takes_turns);
    let solution = is_solvable.then(|| solve_graph(info, graph))?;
    solution.line.filter(|_| matches!(solution.answer, Answer::Exact(_)))
}

fn solve_graph(info: &GameInfo, graph: &Graph) -> Solution {
    let seats = info.seats.len();
    let backward = Backward::of(graph);
    let finite = backward.finite();
    let values = |objective| Values::new(graph, &backward, &finite, seats, objective);
    let is_whole = !graph.ids().any(|state| graph.is_open(state)) && graph.stopped.is_none();
    let solved = |scores: Vec<f64>, values: &Values<'_>| {
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        let behind = (0..seats).filter(|seat| !info.has_chance && scores[*seat] < best).collect();
        let line = values.line(behind).or_else(|| values.line(Seats::NONE));
        Solution {
            states: graph.states(),
            answer: Answer::Exact(scores),
            line: line_of(graph, line),
        }
    };
    if is_whole && finite.len() == graph.states() {
        let values = values(Objective::Own);
        return solved(values.at_start().to_vec(), &values);
    }

    let range = score_range(info, graph);
    let floor = |seat: Seat| {
        let worst = match is_whole {
            true => graph.results.iter().map(|points| points[seat]).min(),
            false => range.map(|(bottom, _)| bottom),
        };
        worst.map_or(f64::NEG_INFINITY, |worst| worst as f64)
    };
    let secure = |seat: Seat| values(Objective::Secure { seat, floor: floor(seat) });
    let first = secure(0);
    let others = (1..seats).map(|seat| secure(seat).at_start()[seat]);
    let secured: Vec<f64> = std::iter::once(first.at_start()[0]).chain(others).collect();
    let is_exact = match secured[..] {
        [points] => is_whole || range.is_some_and(|(_, top)| points == top as f64),
        [a, b] => is_whole && leaves_nothing_open(info, graph, a, b),
        _ => false,
    };
    if is_exact && !graph.results.is_empty() {
        return solved(secured, &first);
    }
    // A line says something only if a seat is sure of more than the floor along it.
    let leader = (0..seats).filter(|seat| secured[*seat] > floor(*seat));
    let leader =
        leader.max_by(|a, b| secured[*a].total_cmp(&secured[*b])).or((seats == 1).then_some(0));
    let line = leader.and_then(|leader| {
        let others = (0..seats).filter(|seat| *seat != leader).collect();
        if leader == 0 { first.line(others) } else { secure(leader).line(others) }
    });
    let secured = secured.into_iter().map(|points| points.is_finite().then_some(points)).collect();
    Solution {
        states: graph.states(),
        answer: Answer::Bounds { secured, stopped: graph.stopped },
        line: line_of(graph, line),
    }
}

/// Whether two seats are opposed, and what each can secure denies the other anything more.
fn leaves_nothing_open(info: &GameInfo, graph: &Graph, first: f64, second: f64) -> bool {
    let mut ends: Vec<_> = graph.results.iter().map(|end| (end[0] as f64, end[1] as f64)).collect();
    if info.has_chance {
        return ends.iter().all(|(a, b)| is_near(a + b, first + second));
    }
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    ends.is_sorted_by(|a, b| a.0 < b.0 && a.1 > b.1) && ends.contains(&(first, second))
}

fn line_of(graph: &Graph, edges: Option<Vec<Edge>>) -> Option<Line> {
    let edges = edges?;
    let mut steps = edges.iter().map(|edge| graph.step(edge).clone());
    let path = Path { start: steps.next()?, steps: steps.collect() };
    Some(Line { path, scores: graph.scores(edges.last()?.to)?.to_vec(), edges })
}
