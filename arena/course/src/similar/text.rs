//! Compares the bots' text.
//!
//! The unit is a passage: two statements in a row. Another bot has it too if it has both statements
//! in that order and close together. So code that is inserted or moved breaks few passages.

use std::collections::BTreeMap;
use std::ops::Range;

use agon_scripting::Submission;
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{self, GameNames, Statement};

/// How many statements apart the two of a passage may be in the other bot.
const REACH: usize = 6;
/// Bots that share fewer tokens of their own than this may look alike by necessity.
const MIN_SHARED: f64 = 45.0;
/// The part of a bot's own text that another must have too.
const MIN_SHARE: f64 = 0.6;
/// Below this many shared tokens, a few common idioms could make up that part, so more is needed.
const SHORT_MATCH: f64 = 100.0;
const MIN_SHARE_IF_SHORT: f64 = 0.8;
/// A bundled bot of fewer tokens than this may be a small part of an honest one.
const SMALL_BOT: f64 = 150.0;

pub struct BotText {
    statements: Vec<Statement>,
    /// Each passage's hash, with its size in tokens.
    passages: BTreeMap<u64, f64>,
    /// The passages that it has if statements may be skipped, with their positions.
    reached: FxHashMap<u64, [usize; 2]>,
}

/// A statement that another bot has too. Those that belong together have the same `run`.
pub struct MatchedSpan {
    pub file: usize,
    pub span: Range<usize>,
    pub run: usize,
}

/// The bot `other` has this `share` of the own text of `bot`.
pub struct TextMatch {
    pub bot: usize,
    pub other: usize,
    pub share: f64,
}

impl BotText {
    pub fn of(bot: &Submission, names: &GameNames<'_>) -> BotText {
        let statements = statements::read(bot, names);
        let (mut passages, mut reached) = (BTreeMap::new(), FxHashMap::default());
        for distance in 1..=REACH {
            for (at, (first, later)) in
                statements.iter().zip(statements.iter().skip(distance)).enumerate()
            {
                let hash = first.with(later);
                reached.entry(hash).or_insert([at, at + distance]);
                if distance == 1 {
                    passages.insert(hash, f64::from(first.size + later.size) / 2.0);
                }
            }
        }
        BotText { statements, passages, reached }
    }

    /// Forgets the passages that are no evidence.
    pub fn leave_out(&mut self, given: &FxHashSet<u64>) {
        self.passages.retain(|hash, _| !given.contains(hash));
    }

    pub fn reached(&self) -> impl Iterator<Item = u64> {
        self.reached.keys().copied()
    }

    /// The tokens in the passages that count.
    pub fn size(&self) -> f64 {
        self.passages.values().sum()
    }

    /// How much of this bundled bot is in `student`, if that makes the student's bot a copy.
    pub fn copied_share(&self, student: &BotText) -> Option<f64> {
        let found = self.passages.iter().filter(|(hash, _)| student.reached.contains_key(hash));
        let shared: f64 = found.map(|(_, size)| size).sum();
        let is_notable = shared >= SMALL_BOT || shared >= MIN_SHARED.max(student.size() / 3.0);
        Some(shared / self.size()).filter(|share| is_notable && *share >= MIN_SHARE)
    }

    /// The statements of this bot and of `other` that make up the passages they share.
    pub fn matched_spans(&self, other: &BotText) -> [Vec<MatchedSpan>; 2] {
        let (mut runs, mut run) = ([BTreeMap::new(), BTreeMap::new()], 0);
        for (at, [first, next]) in self.statements.array_windows().enumerate() {
            let hash = first.with(next);
            let Some(theirs) = other.reached.get(&hash) else { continue };
            if self.passages.contains_key(&hash) {
                run += usize::from(!runs[0].contains_key(&at));
                for (runs, positions) in runs.iter_mut().zip([[at, at + 1], *theirs]) {
                    positions.into_iter().for_each(|at| _ = runs.entry(at).or_insert(run));
                }
            }
        }
        [(self, &runs[0]), (other, &runs[1])].map(|(bot, runs)| {
            let span = |(&at, &run): (&usize, &usize)| {
                let Statement { file, span, .. } = &bot.statements[at];
                MatchedSpan { file: *file, span: span.clone(), run }
            };
            runs.iter().map(span).collect()
        })
    }
}

/// The pairs that share much of their own text. What more than `crowd` bots have is taken out of
/// them all, which also keeps the work in proportion to the class.
pub fn compare(bots: &mut [BotText], crowd: usize) -> Vec<TextMatch> {
    let mut holders = FxHashMap::<u64, Vec<usize>>::default();
    for hash in bots.iter().flat_map(|bot| bot.passages.keys()) {
        holders.entry(*hash).or_default();
    }
    for (at, bot) in bots.iter().enumerate() {
        for hash in bot.reached() {
            holders.entry(hash).and_modify(|holders| holders.push(at));
        }
    }
    let mut matches = Vec::new();
    for (at, bot) in bots.iter_mut().enumerate() {
        bot.passages.retain(|hash, _| holders[hash].len() <= crowd);
        let (mut shared, mut own) = (BTreeMap::<usize, f64>::new(), 0.0);
        for (hash, size) in &bot.passages {
            let holders = &holders[hash];
            // The more bots have a passage, the likelier it is that two wrote it by themselves.
            let weight = size * (2.0 / holders.len() as f64).min(1.0).sqrt();
            own += weight;
            for other in holders.iter().filter(|other| **other != at) {
                *shared.entry(*other).or_default() += weight;
            }
        }
        let enough = SHORT_MATCH.clamp(MIN_SHARE * own, MIN_SHARE_IF_SHORT * own).max(MIN_SHARED);
        let alike = shared.into_iter().filter(|(_, shared)| *shared >= enough);
        matches.extend(alike.map(|(other, it)| TextMatch { bot: at, other, share: it / own }));
    }
    matches
}
