//! A list that changes from step to step, stored as what each step keeps and adds.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Each frame is a row of triples: move on by `skip` entries in the frame before, copy `length`
/// entries from there, then take `count` entries from the front of `fresh`.
#[derive(PartialEq)]
pub struct FrameDeltas<T> {
    pub frames: Vec<Vec<[isize; 3]>>,
    pub fresh: Vec<T>,
    latest: Vec<T>,
}

impl<T> Default for FrameDeltas<T> {
    fn default() -> FrameDeltas<T> {
        FrameDeltas { frames: Vec::new(), fresh: Vec::new(), latest: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> FrameDeltas<T> {
    pub fn push(&mut self, frame: Vec<T>) {
        let latest = &self.latest;
        let mut positions: Option<FxHashMap<&T, usize>> = None;
        let mut edits: Vec<[isize; 3]> = Vec::new();
        let (mut expected, mut copied_to) = (0, 0);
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
                (Some(at), Some([_, length, 0])) if at == copied_to => *length += 1,
                (Some(at), _) => edits.push([at as isize - copied_to as isize, 1, 0]),
                (None, Some([_, _, count])) => *count += 1,
                (None, None) => edits.push([0, 0, 1]),
            }
            match found {
                Some(at) => copied_to = at + 1,
                None => self.fresh.push(entry.clone()),
            }
        }
        self.frames.push(edits);
        self.latest = frame;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_changed_is_stored() {
        let mut deltas = FrameDeltas::default();
        for frame in ["abcd", "abxd", "dab", ""] {
            deltas.push(frame.chars().collect());
        }
        assert_eq!(String::from_iter(deltas.fresh), "abcdx");
        let frames =
            [vec![[0, 0, 4]], vec![[0, 2, 1], [1, 1, 0]], vec![[3, 1, 0], [-4, 2, 0]], vec![]];
        assert_eq!(deltas.frames, frames);
    }
}
