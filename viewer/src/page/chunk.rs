//! A chunk is a run of steps that the page can unpack by itself, so seeking reads only one.
//! `web/src/viewer/types.ts` describes the format.
//!
//! Texts, looks and figures are numbered, and numbers of one kind lie together, because that is what
//! repeats from step to step and so compresses.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::Hash;
use std::sync::Arc;

use agon_core::{Fact, Firing, Seat, SourceFile, Trace, Update};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::deltas::FrameDeltas;
use crate::scene::{Figure, Look, Picture, SceneSettings, SharedLook};

/// More of one step's trace than anyone reads.
const MAX_FIRINGS: usize = 500;

#[derive(Default)]
pub struct Chunk {
    /// The referee's and then perhaps the seats', or that of one seat alone.
    pub views: Vec<ViewFrames>,
    /// Where the seats share the referee's view: for each name of a fact, whether they see it.
    pub is_public: BTreeMap<Arc<str>, bool>,
    pub decisions: Vec<Vec<ShownDecision>>,
    traces: Vec<Trace>,
    /// Per step, how many more rules fired.
    omitted: Vec<usize>,
}

#[derive(Default)]
pub struct ViewFrames {
    /// One entry in each frame that has a picture.
    pub settings: FrameDeltas<SceneSettings>,
    pub figures: FrameDeltas<Figure>,
    pub facts: FrameDeltas<Fact>,
}

impl ViewFrames {
    pub fn push(&mut self, picture: Option<Picture>, facts: Vec<Fact>) {
        let (settings, figures) = picture.map(|it| (it.settings, it.figures)).unzip();
        self.settings.push(Vec::from_iter(settings));
        self.figures.push(figures.unwrap_or_default());
        self.facts.push(facts);
    }
}

pub struct ShownDecision {
    pub seat: Seat,
    pub text: String,
    /// A seat that has forfeited still moves, but uses none.
    pub fuel: Option<u64>,
    pub marks: Vec<Figure>,
}

/// Numbers the lines of all the files in one run, from 0.
pub struct LineIndex(Vec<(usize, Vec<u32>)>);

impl LineIndex {
    pub fn new(files: &[SourceFile]) -> LineIndex {
        let mut count = 0;
        let index = |file: &SourceFile| {
            let ends: Vec<u32> = file.text.match_indices('\n').map(|(at, _)| at as u32).collect();
            let first = count;
            count += ends.len() + 1;
            (first, ends)
        };
        LineIndex(files.iter().map(index).collect())
    }

    /// The number of a file's first line.
    pub fn start_of(&self, file: usize) -> usize {
        self.0[file].0
    }

    fn of(&self, firing: &Firing) -> usize {
        let (first, ends) = &self.0[firing.span.file as usize];
        first + ends.partition_point(|end| *end < firing.span.start)
    }
}

/// Changing lists, each written once however many views share it.
#[derive(Serialize)]
struct SharedLists<T> {
    lists: Vec<T>,
    /// Per view, a position in `lists`.
    views: Vec<usize>,
}

impl<T> SharedLists<T> {
    fn new<'a, E: PartialEq + 'a>(
        all: impl Iterator<Item = &'a FrameDeltas<E>>,
        write: impl FnMut(&'a FrameDeltas<E>) -> T,
    ) -> SharedLists<T> {
        let mut distinct: Vec<&FrameDeltas<E>> = Vec::new();
        let place = |list: &'a FrameDeltas<E>| {
            distinct.iter().position(|known| *known == list).unwrap_or_else(|| {
                distinct.push(list);
                distinct.len() - 1
            })
        };
        let views = all.map(place).collect();
        SharedLists { lists: distinct.into_iter().map(write).collect(), views }
    }
}

#[derive(Default)]
struct Numbering<'a> {
    words: IndexSet<String, FxBuildHasher>,
    looks: IndexSet<SharedLook, FxBuildHasher>,
    figures: IndexSet<&'a Figure, FxBuildHasher>,
}

fn number<T: Hash + Eq>(table: &mut IndexSet<T, FxBuildHasher>, entry: T) -> usize {
    table.insert_full(entry).0
}

impl<'a> Numbering<'a> {
    fn word(&mut self, text: &str) -> usize {
        self.words.get_index_of(text).unwrap_or_else(|| number(&mut self.words, text.to_owned()))
    }

    /// A location and its value as two words. The second is empty if there is no `separator`.
    fn halves(&mut self, text: &str, separator: &str) -> (usize, usize) {
        let (name, value) = text.split_once(separator).unwrap_or((text, ""));
        (self.word(name), self.word(value))
    }

    /// Each figure's number, less that of the one before: most are then 1.
    fn figures(&mut self, figures: &'a [Figure]) -> Vec<isize> {
        let mut before = 0;
        let stride = |figure| {
            let number = number(&mut self.figures, figure) as isize;
            number - std::mem::replace(&mut before, number)
        };
        figures.iter().map(stride).collect()
    }

    /// The figures that have a number, one field at a time.
    fn figure_columns(&mut self) -> impl Serialize + use<'a> {
        let mut columns: (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = Default::default();
        for figure in std::mem::take(&mut self.figures) {
            let look = number(&mut self.looks, figure.look.clone());
            let id = self.word(figure.id.as_deref().unwrap_or_default());
            columns.extend([(look, id, figure.facing, figure.enter, &figure.points)]);
        }
        columns
    }
}

impl Chunk {
    pub fn add_trace(&mut self, mut trace: Trace) {
        self.omitted.push(trace.len().saturating_sub(MAX_FIRINGS));
        trace.truncate(MAX_FIRINGS);
        trace.shrink_to_fit();
        self.traces.push(trace);
    }

    pub fn to_json(&self, lines: &LineIndex) -> Vec<u8> {
        let mut numbering = Numbering::default();
        let views = || self.views.iter();
        let settings =
            SharedLists::new(views().map(|view| &view.settings), |t| (&t.frames, &t.fresh));
        let figures = SharedLists::new(views().map(|view| &view.figures), |list| {
            (&list.frames, numbering.figures(&list.fresh))
        });
        let facts = SharedLists::new(views().map(|view| &view.facts), |list| {
            let mut text = String::new();
            let halves = |fact: &Fact| {
                text.clear();
                let _ = write!(text, "{fact}");
                numbering.halves(&text, " = ")
            };
            let (names, values): (Vec<_>, Vec<_>) = list.fresh.iter().map(halves).unzip();
            (&list.frames, names, values)
        });

        let mut fired: [Vec<Vec<usize>>; 3] = Default::default();
        for trace in &self.traces {
            let halves = |firing: &Firing| match &firing.update {
                Some(Update::Assign(location, value)) => {
                    (numbering.word(&location.to_string()), numbering.word(&value.to_string()))
                }
                Some(other) => (numbering.word(&other.to_string()), numbering.word("")),
                None => (numbering.word(""), numbering.word("")),
            };
            let (names, values) = trace.iter().map(halves).unzip();
            fired[0].push(trace.iter().map(|firing| lines.of(firing)).collect());
            fired[1].push(names);
            fired[2].push(values);
        }
        let mut decisions: Vec<Vec<_>> = Vec::new();
        for step in &self.decisions {
            let made = step.iter().map(|d| (d.seat, &d.text, d.fuel, numbering.figures(&d.marks)));
            decisions.push(made.collect());
        }

        let columns = numbering.figure_columns();
        let words = Vec::from_iter(&numbering.words);
        let looks: Vec<&Look> = numbering.looks.iter().map(|look| &**look).collect();
        let private = self.is_public.iter().filter(|(_, is_public)| !**is_public);
        let private: Vec<&str> = private.map(|(name, _)| &**name).collect();
        let chunk = (
            words,
            looks,
            columns,
            settings,
            figures,
            facts,
            private,
            fired,
            &self.omitted,
            decisions,
        );
        serde_json::to_vec(&chunk).expect("a chunk holds only plain data")
    }
}
