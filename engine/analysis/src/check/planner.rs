//! Plans careful matches. Random players seldom live long or score, so they leave much of a game
//! unseen. The planner takes back steps that lose points, and whole stretches that gain none.

use agon_core::{Chance, Game, Machine, Move, Seat, Seats, Seed, Stream};

use super::script::Script;

/// How many random steps are tried for one that does no harm.
const TRIES: usize = 8;

/// A state of the match, with the chance that the referee will have there.
#[derive(Clone)]
struct PlannedState {
    snapshot: Vec<u8>,
    chance: Chance,
    points: Vec<i64>,
    is_over: bool,
}

pub(super) struct MatchPlanner {
    machine: Box<dyn Machine>,
    moves: Vec<Move>,
    /// How many more steps it may try.
    pub budget: u64,
}

impl MatchPlanner {
    pub fn new(game: &dyn Game) -> MatchPlanner {
        let moves = vec![Move::default(); game.info().seats.len()];
        MatchPlanner { machine: game.machine(), moves, budget: 0 }
    }

    /// A match of at most `most` steps in which `scorer` scores. For each gain it tries up to
    /// `stretches` stretches, the short ones first. The script ends where the rules fail.
    pub fn plan(&mut self, seed: Seed, scorer: Seat, stretches: usize, most: usize) -> Script {
        let mut script = Script::random(seed);
        self.extend_script(&mut script, scorer, stretches, most);
        script
    }

    fn extend_script(
        &mut self,
        script: &mut Script,
        scorer: Seat,
        stretches: usize,
        most: usize,
    ) -> Option<()> {
        let (mut chance, mut stream) =
            (Chance::of_match(script.seed), script.seed.stream("scout", 0));
        self.machine.start(&mut chance).ok()?;
        let mut camp = self.position(chance)?;
        while !camp.is_over && script.steps.len() < most {
            let kept = script.steps.len();
            for attempt in 1..=stretches {
                script.steps.truncate(kept);
                let mut here = camp.clone();
                let has_gained =
                    |at: &PlannedState| !at.is_over && at.points[scorer] > camp.points[scorer];
                let end = kept + 4 + attempt / 8;
                while !here.is_over && !has_gained(&here) && script.steps.len() < end {
                    here = self.step(&here, attempt.is_multiple_of(2), script, &mut stream)?;
                }
                if has_gained(&here) || attempt == stretches {
                    camp = here;
                    break;
                }
            }
        }
        Some(())
    }

    /// Adds a step to the script: if it can, one that ends nothing and costs its seats no points.
    /// A steady seat mostly repeats its last move, which on a board takes it further than chance.
    fn step(
        &mut self,
        from: &PlannedState,
        is_steady: bool,
        script: &mut Script,
        stream: &mut Stream,
    ) -> Option<PlannedState> {
        let mut tries = 0;
        loop {
            self.budget = self.budget.checked_sub(1)?;
            self.machine.load(&from.snapshot);
            let acting = self.machine.acting();
            for seat in acting.iter() {
                let repeats = is_steady && tries == 0 && stream.below(5) > 0;
                if !(repeats && self.machine.is_legal(seat, self.moves[seat]).ok()?) {
                    self.moves[seat] = self.machine.random_move(seat, stream).ok()??;
                }
            }
            script.steps.push(acting.iter().map(|seat| (seat, self.moves[seat])).collect());
            let mut chance = from.chance.clone();
            self.machine.step(&self.moves, Seats::NONE, &mut chance).ok()?;
            let to = self.position(chance)?;
            let does_harm = to.is_over || acting.iter().any(|s| to.points[s] < from.points[s]);
            tries += 1;
            if !does_harm || tries == TRIES || acting.is_empty() {
                return Some(to);
            }
            script.steps.pop();
        }
    }

    /// `None` if the rules fail. They owe scores only at the end.
    fn position(&mut self, chance: Chance) -> Option<PlannedState> {
        let (is_over, mut snapshot) = (self.machine.is_terminal(), Vec::new());
        self.machine.save(&mut snapshot);
        let points = match self.machine.scores() {
            Ok(scores) => scores.iter().map(|score| score.points).collect(),
            Err(_) if is_over => return None,
            Err(_) => vec![0; self.moves.len()],
        };
        Some(PlannedState { snapshot, chance, points, is_over })
    }
}
