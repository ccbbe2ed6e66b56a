//! Finds bots that may be copies, by their text and by their behaviour. Only teachers see this.

mod answers;
mod behaviour;
mod given;
mod groups;
mod lexers;
mod page;
mod statements;
#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use agon_core::{Game, GameInfo};
use agon_runner::bots::{BUNDLED_PREFIX, NamedBot};
use agon_runner::play::{RunError, Setup};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::groups::SimilarGroup;
use self::groups::SimilarPair;
use self::statements::GameNames;
use self::text::{BotText, TextMatch};

/// With fewer different bots than this, nothing shows which choices are rare.
const MIN_BOTS_TO_ASK: usize = 5;
/// Shorter bots than this, in tokens, have so few ways to play that honest ones often agree.
const MIN_SIZE_TO_ASK: f64 = 100.0;
/// A bot below this size is still simple, so it takes this many rare choices to list it.
const SIMPLE_BOT: f64 = 200.0;
const RARE_CHOICES_IF_SIMPLE: usize = 20;
/// What more than this many bots do is a well-known strategy.
const BEHAVIOUR_CROWD: usize = 5;

/// The bots of one assignment, and how they are run.
pub struct ClassBots {
    pub game: Arc<dyn Game>,
    pub setup: Setup,
    pub students: Vec<NamedBot>,
    /// The teacher's bots.
    pub references: Vec<NamedBot>,
}

pub struct SimilarBots {
    /// The most similar come first.
    pub groups: Vec<SimilarGroup>,
    /// The students' bots that are copies of a bundled bot.
    copies_of_bundled: BTreeSet<String>,
}

/// The bots to compare: first the students', then the teacher's, then the bundled ones.
struct ComparedBots {
    bots: Vec<NamedBot>,
    students: usize,
    first_bundled: usize,
}

/// By the two bots' positions, the lower one first.
type SimilarPairs = BTreeMap<[usize; 2], SimilarPair>;

impl ClassBots {
    /// Compares the students' bots with each other, with the references and with the bundled bots.
    /// The bots' answers are kept in `folder`, so that each is asked only once.
    pub fn find_similar(&self, folder: &Path) -> Result<SimilarBots, RunError> {
        let compared = ComparedBots::new(&self.students, &self.references);
        let mut pairs = SimilarPairs::new();
        let sizes = compared.compare_text(self.game.info(), &mut pairs);
        compared.compare_behaviour(&self.game, self.setup, folder, &sizes, &mut pairs)?;
        Ok(compared.conclude(pairs))
    }
}

impl SimilarBots {
    pub fn is_copy_of_bundled(&self, bot: &str) -> bool {
        self.copies_of_bundled.contains(bot)
    }
}

impl ComparedBots {
    fn new(students: &[NamedBot], references: &[NamedBot]) -> ComparedBots {
        let own =
            |bots: &[NamedBot]| Vec::from_iter(bots.iter().filter(|it| !it.is_bundled()).cloned());
        let mut bots = own(students);
        let students = bots.len();
        bots.extend(own(references));
        let first_bundled = bots.len();
        for bundled in agon_bots::BOTS {
            let (bot, name) = (NamedBot::bundled(*bundled), bundled.name());
            let is_taken = bots.iter().any(|other| other.name == name);
            bots.push(if is_taken { bot.renamed(&format!("{BUNDLED_PREFIX}{name}")) } else { bot });
        }
        ComparedBots { bots, students, first_bundled }
    }

    /// Returns each bot's size in tokens, without the code that was given.
    fn compare_text(&self, game: &GameInfo, pairs: &mut SimilarPairs) -> Vec<f64> {
        let names = GameNames::of(game);
        let given = given::starters(game).chain(given::examples().map(|(bot, _)| bot));
        let mut free = FxHashSet::default();
        given.for_each(|bot| free.extend(BotText::of(&bot, &names).reached()));
        let read = |bot: &NamedBot| {
            let mut text = BotText::of(bot.submission(), &names);
            text.leave_out(&free);
            text
        };
        let mut texts: Vec<BotText> = self.bots.par_iter().map(read).collect();
        let sizes = texts.iter().map(BotText::size).collect();

        let (class, bundled) = texts.split_at_mut(self.first_bundled);
        let mut matches = Vec::new();
        for (bot, original) in (self.first_bundled..).zip(&*bundled) {
            for (other, text) in class.iter().enumerate() {
                // Even the shortest bundled bot is copied if its very file is handed in.
                let file = |bot: usize| self.bots[bot].submission().files.iter().map(|it| &it.1);
                let share = file(bot).eq(file(other)).then_some(1.0);
                let share = share.or_else(|| original.copied_share(text));
                matches.extend(share.map(|share| TextMatch { bot, other, share }));
            }
        }
        // Everybody may read the bundled bots, so their passages link no two students.
        let public = bundled.iter().flat_map(BotText::reached).collect();
        class.iter_mut().for_each(|text| text.leave_out(&public));
        matches.extend(text::compare(class, (self.students / 4).clamp(4, 30)));

        matches.sort_by(|a, b| b.share.total_cmp(&a.share));
        for TextMatch { bot, other, share } in matches {
            pairs.entry([bot.min(other), bot.max(other)]).or_insert_with(|| SimilarPair {
                spans: texts[bot].matched_spans(&texts[other]),
                text: Some(share),
                ..SimilarPair::new([bot, other].map(|at| self.bots[at].clone()))
            });
        }
        sizes
    }

    fn compare_behaviour(
        &self,
        game: &Arc<dyn Game>,
        setup: Setup,
        folder: &Path,
        sizes: &[f64],
        pairs: &mut SimilarPairs,
    ) -> Result<(), RunError> {
        let class = &self.bots[..self.first_bundled];
        let is_long = |bot: &usize| sizes[*bot] >= MIN_SIZE_TO_ASK;
        if BTreeSet::from_iter(class.iter().map(NamedBot::hash)).len() < MIN_BOTS_TO_ASK
            || !(0..self.students).any(|bot| is_long(&bot))
        {
            return Ok(());
        }
        // The general bots search until their fuel ends, so no translation would play like them.
        let bundled = (self.first_bundled..).zip(agon_bots::BOTS);
        let bundled = bundled.filter(|(_, bot)| bot.game() == Some(game.info().name()));
        let asked: Vec<usize> = (0..class.len()).chain(bundled.map(|(at, _)| at)).collect();
        let given: Vec<NamedBot> = given::players(game.info()).collect();
        let bots: Vec<&NamedBot> = asked.iter().map(|at| &self.bots[*at]).chain(&given).collect();
        let answers = answers::of_bots(game, setup, &bots, folder)?;
        for (pair, agreement) in behaviour::compare(&answers, asked.len(), BEHAVIOUR_CROWD) {
            let [Some(&a), Some(&b)] = pair.map(|at| asked.get(at)) else { continue };
            let is_simple = sizes[a].min(sizes[b]) < SIMPLE_BOT;
            if [a, b].iter().all(is_long)
                && (!is_simple || agreement.rare >= RARE_CHOICES_IF_SIMPLE)
            {
                let new = || SimilarPair::new([a, b].map(|at| self.bots[at].clone()));
                pairs.entry([a, b]).or_insert_with(new).behaviour = Some(agreement);
            }
        }
        Ok(())
    }

    fn conclude(&self, mut pairs: SimilarPairs) -> SimilarBots {
        pairs.retain(|[first, _], _| *first < self.students);
        let copies = pairs.keys().filter(|[_, second]| *second >= self.first_bundled);
        let copies_of_bundled = copies.map(|[copy, _]| self.bots[*copy].name.clone()).collect();
        SimilarBots { groups: groups::join(pairs, self.bots.len()), copies_of_bundled }
    }
}
