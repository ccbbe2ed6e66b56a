//! A list that changes from step to step, stored as what each step keeps and adds.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Each frame is a row of triples: copy `length` entries of the frame before from `start`, then
/// take `count` entries from the front of `fresh`.
#[derive(PartialEq)]
pub struct Track<T> {
    pub frames: Vec<Vec<[usize; 3]>>,
    pub fresh: Vec<T>,
    latest: Vec<T>,
}

impl<T> Default for Track<T> {
    fn default() -> Track<T> {
        Track { frames: Vec::new(), fresh: Vec::new(), latest: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Track<T> {
    pub fn push(&mut self, frame: Vec<T>) {
        let latest = &self.latest;
        let mut positions: Option<FxHashMap<&T, usize>> = None;
        let mut edits: Vec<[usize; 3]> = Vec::new();
        let mut expected = 0;
        for entry in &frame {
            let found = match latest.get(expected) {
                Some(next) if next == entry => Some(expected),
                _ => {
                    let index = || latest.iter().zip(0..).collect();
                    positions.get_or_insert_with(index).get(entry).copied()
                }
            };
            expected = found.unwrap_or(expected) + 1;
            match (found, edits.last_mut()) {
                (Some(at), Some([start, length, 0])) if *start + *length == at => *length += 1,
                (Some(at), _) => edits.push([at, 1, 0]),
                (None, Some([_, _, count])) => *count += 1,
                (None, None) => edits.push([0, 0, 1]),
            }
            if found.is_none() {
                self.fresh.push(entry.clone());
            }
        }
        self.frames.push(edits);
        self.latest = frame;
    }

    /// Adds a frame that is the same as the one before.
    pub fn repeat(&mut self) {
        self.frames.push(vec![[0, self.latest.len(), 0]]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_changed_is_stored() {
        let mut track = Track::default();
        for frame in ["abcd", "abxd", "dab", ""] {
            track.push(frame.chars().collect());
        }
        assert_eq!(String::from_iter(track.fresh), "abcdx");
        let frames =
            [vec![[0, 0, 4]], vec![[0, 2, 1], [3, 1, 0]], vec![[3, 1, 0], [0, 2, 0]], vec![]];
        assert_eq!(track.frames, frames);
    }
}
