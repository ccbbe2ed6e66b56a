//! A reel is a run of steps that the page can unpack by itself, so seeking reads only one.
//! `web/src/types.js` describes the format.
//!
//! Texts, looks and items are numbered, and numbers of one kind lie together, because that is what
//! repeats from step to step and so compresses.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::Hash;
use std::sync::Arc;

use agon_core::{Fact, Firing, Seat, SourceFile, Trace, Update};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::track::Track;
use crate::scene::{Item, Look, SharedLook, Stage};

/// More of one step's trace than anyone reads.
const MAX_FIRINGS: usize = 500;

#[derive(Default)]
pub struct Reel {
    /// The referee's, then perhaps each seat's.
    pub views: Vec<View>,
    /// Where the seats share the referee's view: for each name of a fact, whether they see it.
    pub is_public: BTreeMap<Arc<str>, bool>,
    pub decisions: Vec<Vec<Decision>>,
    traces: Vec<Trace>,
    /// Per step, how many more rules fired.
    omitted: Vec<usize>,
}

#[derive(Default)]
pub struct View {
    /// One stage in each frame that has a picture.
    pub stages: Track<Stage>,
    pub items: Track<Item>,
    pub facts: Track<Fact>,
}

pub struct Decision {
    pub seat: Seat,
    pub text: String,
    /// A seat that has forfeited still moves, but uses none.
    pub fuel: Option<u64>,
    pub marks: Vec<Item>,
}

/// Numbers the lines of all the files in one run, from 0.
pub struct Lines(Vec<(usize, Vec<u32>)>);

impl Lines {
    pub fn new(files: &[SourceFile]) -> Lines {
        let mut count = 0;
        let index = |file: &SourceFile| {
            let ends: Vec<u32> = file.text.match_indices('\n').map(|(at, _)| at as u32).collect();
            let first = count;
            count += ends.len() + 1;
            (first, ends)
        };
        Lines(files.iter().map(index).collect())
    }

    fn of(&self, firing: &Firing) -> usize {
        let (first, ends) = &self.0[firing.span.file as usize];
        first + ends.partition_point(|end| *end < firing.span.start)
    }
}

/// A list of tracks, each written once however many views share it.
#[derive(Serialize)]
struct Shared<T> {
    tracks: Vec<T>,
    /// Per view, a position in `tracks`.
    views: Vec<usize>,
}

impl<T> Shared<T> {
    fn new<'a, E: PartialEq + 'a>(
        all: impl Iterator<Item = &'a Track<E>>,
        write: impl FnMut(&'a Track<E>) -> T,
    ) -> Shared<T> {
        let mut distinct: Vec<&Track<E>> = Vec::new();
        // A track without frames was left out because it is the same as the one before.
        let place = |track: &'a Track<E>| match distinct.iter().position(|known| *known == track) {
            Some(known) => known,
            None => {
                if !track.frames.is_empty() {
                    distinct.push(track);
                }
                distinct.len() - 1
            }
        };
        let views = all.map(place).collect();
        Shared { tracks: distinct.into_iter().map(write).collect(), views }
    }
}

#[derive(Default)]
struct Tables<'a> {
    words: IndexSet<String, FxBuildHasher>,
    looks: IndexSet<SharedLook, FxBuildHasher>,
    items: IndexSet<&'a Item, FxBuildHasher>,
}

fn number<T: Hash + Eq>(table: &mut IndexSet<T, FxBuildHasher>, entry: T) -> usize {
    table.insert_full(entry).0
}

impl<'a> Tables<'a> {
    fn word(&mut self, text: &str) -> usize {
        self.words.get_index_of(text).unwrap_or_else(|| number(&mut self.words, text.to_owned()))
    }

    /// A location and its value as two words. The second is empty if there is no `separator`.
    fn halves(&mut self, text: &str, separator: &str) -> (usize, usize) {
        let (name, value) = text.split_once(separator).unwrap_or((text, ""));
        (self.word(name), self.word(value))
    }

    /// Each item's number, less that of the one before: most are then 1.
    fn items(&mut self, items: &'a [Item]) -> Vec<isize> {
        let mut before = 0;
        let stride = |item| {
            let number = number(&mut self.items, item) as isize;
            number - std::mem::replace(&mut before, number)
        };
        items.iter().map(stride).collect()
    }

    /// The items that have a number, one field at a time.
    fn item_columns(&mut self) -> impl Serialize + use<'a> {
        let mut columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = Default::default();
        for item in std::mem::take(&mut self.items) {
            let look = number(&mut self.looks, item.look.clone());
            let id = self.word(item.id.as_deref().unwrap_or_default());
            columns.extend([(look, id, item.facing, item.enter, &item.points)]);
        }
        columns
    }
}

impl Reel {
    pub fn add_trace(&mut self, mut trace: Trace) {
        self.omitted.push(trace.len().saturating_sub(MAX_FIRINGS));
        trace.truncate(MAX_FIRINGS);
        trace.shrink_to_fit();
        self.traces.push(trace);
    }

    pub fn to_json(&self, lines: &Lines) -> Vec<u8> {
        let mut tables = Tables::default();
        let views = || self.views.iter();
        let stages = Shared::new(views().map(|view| &view.stages), |t| (&t.frames, &t.fresh));
        let items = Shared::new(views().map(|view| &view.items), |track| {
            (&track.frames, tables.items(&track.fresh))
        });
        let facts = Shared::new(views().map(|view| &view.facts), |track| {
            let mut text = String::new();
            let halves = |fact: &Fact| {
                text.clear();
                let _ = write!(text, "{fact}");
                tables.halves(&text, " = ")
            };
            let (names, values): (Vec<_>, Vec<_>) = track.fresh.iter().map(halves).unzip();
            (&track.frames, names, values)
        });

        let mut fired: [Vec<Vec<usize>>; 3] = Default::default();
        for trace in &self.traces {
            let halves = |firing: &Firing| match &firing.update {
                Some(Update::Assign(location, value)) => {
                    (tables.word(&location.to_string()), tables.word(&value.to_string()))
                }
                Some(other) => (tables.word(&other.to_string()), tables.word("")),
                None => (tables.word(""), tables.word("")),
            };
            let (names, values) = trace.iter().map(halves).unzip();
            fired[0].push(trace.iter().map(|firing| lines.of(firing)).collect());
            fired[1].push(names);
            fired[2].push(values);
        }
        let mut decisions: Vec<Vec<_>> = Vec::new();
        for step in &self.decisions {
            let made = step.iter().map(|d| (d.seat, &d.text, d.fuel, tables.items(&d.marks)));
            decisions.push(made.collect());
        }

        let columns = tables.item_columns();
        let words = Vec::from_iter(&tables.words);
        let looks: Vec<&Look> = tables.looks.iter().map(|look| &**look).collect();
        let private = self.is_public.iter().filter(|(_, is_public)| !**is_public);
        let private: Vec<&str> = private.map(|(name, _)| &**name).collect();
        let reel =
            (words, looks, columns, stages, items, facts, private, fired, &self.omitted, decisions);
        serde_json::to_vec(&reel).expect("a reel holds only plain data")
    }
}
