//! A worker asking one bot for its moves in given positions.

use agon_core::{Limits, Playback, PlaybackError, Solo};

use super::RequestHandler;
use super::loaded_bots::MonitoredBot;
use super::protocol::Questions;
use crate::bots::Hash;

/// A bot is asked no more once it has used the whole fuel of this many decisions.
const FULL_DECISIONS: u64 = 100;
/// A bot that uses chance is asked this often in each position, with other random numbers.
const TRIES: u64 = 3;

impl RequestHandler<'_> {
    /// See [`Runner::ask`](crate::play::Runner::ask).
    pub(super) fn answer(
        &mut self,
        bot: Hash,
        limits: Limits,
        all: &[Questions],
    ) -> Vec<Option<String>> {
        let limits = Limits { match_fuel: None, strikes: u32::MAX, ..limits };
        let mut fuel = limits.fuel.saturating_mul(FULL_DECISIONS);
        let (mut answers, mut uses_chance) = (Vec::new(), false);
        for (index, questions) in all.iter().enumerate() {
            let mut once = |attempt| {
                let moves = self.answer_once(bot, limits, questions, (index, attempt), &mut fuel);
                let mut moves = moves.unwrap_or_default();
                moves.resize(questions.steps.len(), None);
                moves
            };
            let mut moves = once(0);
            for attempt in 1..TRIES {
                // The first match shows whether the bot needs to be asked again at all.
                if !uses_chance && (index, attempt) != (0, 1) {
                    break;
                }
                for (first, again) in moves.iter_mut().zip(once(attempt)) {
                    uses_chance |= first.take_if(|first| again.as_ref() != Some(first)).is_some();
                }
            }
            answers.append(&mut moves);
        }
        answers
    }

    fn answer_once(
        &mut self,
        bot: Hash,
        limits: Limits,
        Questions { record, seat, steps }: &Questions,
        (index, attempt): (usize, u64),
        fuel: &mut u64,
    ) -> Result<Vec<Option<String>>, PlaybackError> {
        let mut moves = Vec::new();
        if *fuel == 0 {
            return Ok(moves);
        }
        let bot = MonitoredBot::new(self.programs, self.status, bot, (index, *seat));
        let seed = record.seed.derive("attempt", attempt);
        let mut solo = Solo::new(self.game, Box::new(bot), *seat, seed, limits);
        let mut playback = Playback::new(self.game, self.machine, record)?;
        *fuel = fuel.saturating_sub(solo.run(playback.machine(), 0)?.fuel);
        for &step in steps {
            if *fuel == 0 || solo.record().forfeit.is_some() {
                break;
            }
            while playback.step() + 1 < step && playback.advance(None)? {}
            let decision = solo.run(playback.machine(), step)?;
            *fuel = fuel.saturating_sub(decision.fuel);
            moves.push(decision.chosen);
        }
        Ok(moves)
    }
}
