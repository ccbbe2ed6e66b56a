//! Places boxes in columns, ordered so that the links between neighbouring columns cross little.
//!
//! General layout libraries rank a node by its longest path, which tangles a game whose moves can
//! be undone. Here the caller gives the column: a state's distance from the start.

/// A box. Its `y` is that of its centre.
#[derive(Clone, Debug, Default)]
pub(super) struct LayoutBox {
    pub column: usize,
    pub width: f64,
    pub height: f64,
    pub y: f64,
    /// The items in neighbouring columns that it is linked to, and how far below each it would be
    /// if the link were level.
    links: Vec<(usize, f64)>,
    /// The items above and below it.
    beside: [Option<usize>; 2],
}

#[derive(Default)]
pub(super) struct ColumnLayout {
    pub items: Vec<LayoutBox>,
    /// The left and right edge of each column.
    pub columns: Vec<(f64, f64)>,
    pub width: f64,
    pub height: f64,
}

const SWEEPS: usize = 16;

impl ColumnLayout {
    /// Adds a box, whose height includes the room that it needs around it.
    pub fn add(&mut self, column: usize, width: f64, height: f64) -> usize {
        self.items.push(LayoutBox { column, width, height, ..LayoutBox::default() });
        self.items.len() - 1
    }

    /// The link is level if `b` is `lower` than `a` by so much.
    pub fn link(&mut self, a: usize, b: usize, lower: f64) {
        self.items[a].links.push((b, -lower));
        self.items[b].links.push((a, lower));
    }

    /// For each of the item's links, the other end's column, and the `y` that would make it level.
    fn pulls(&self, item: &LayoutBox) -> impl Iterator<Item = (usize, f64)> {
        item.links.iter().map(|(other, lower)| {
            let other = &self.items[*other];
            (other.column, other.y + lower)
        })
    }

    pub fn centre(&self, item: usize) -> (f64, f64) {
        let (left, right) = self.columns[self.items[item].column];
        ((left + right) / 2.0, self.items[item].y)
    }

    /// Gives every box its place, within `width` and `height` from the origin.
    pub fn arrange(&mut self) {
        let count = self.items.iter().map(|item| item.column + 1).max().unwrap_or(0);
        let mut columns = vec![Vec::new(); count];
        self.items.iter().enumerate().for_each(|(index, item)| columns[item.column].push(index));
        for sweep in 0..=SWEEPS {
            for step in 0..count {
                let forwards = sweep % 2 == 0;
                let column = if forwards { step } else { count - 1 - step };
                self.settle(&mut columns[column], |other| (other < column) == forwards);
            }
        }
        // With the order found, both sides pull, which straightens the links.
        for _ in 0..SWEEPS {
            columns.iter_mut().for_each(|column| self.settle(column, |_| true));
        }

        let top = self.items.iter().map(|item| item.y - item.height / 2.0).fold(f64::MAX, f64::min);
        for item in &mut self.items {
            item.y -= top;
            self.height = self.height.max(item.y + item.height / 2.0);
        }
        for (index, column) in columns.iter().enumerate() {
            for &[upper, lower] in column.array_windows() {
                self.items[upper].beside[1] = Some(lower);
                self.items[lower].beside[0] = Some(upper);
            }
            let items = || column.iter().map(|item| &self.items[*item]);
            let climbs = items().flat_map(|item| {
                self.pulls(item).filter(|pull| pull.0 < index).map(|pull| (pull.1 - item.y).abs())
            });
            // A steep link needs room to bend in.
            let gap = climbs.reduce(f64::max).map_or(0.0, |climb| (17.0 + climb / 12.0).min(240.0));
            let left = self.width + gap;
            self.width = left + items().map(|item| item.width).fold(0.0, f64::max);
            self.columns.push((left, self.width));
        }
    }

    /// Brings a chain of arranged items level, in as few runs as their neighbours leave room for.
    pub fn straighten(&mut self, mut chain: &[usize]) {
        while !chain.is_empty() {
            let (mut top, mut bottom, mut count) = (0.0_f64, self.height, 0);
            for item in chain.iter().map(|item| &self.items[*item]) {
                let [above, below] = item.beside.map(|other| other.map(|other| &self.items[other]));
                let ceiling = above.map_or(0.0, |other| other.y + other.height / 2.0);
                let floor = below.map_or(self.height, |other| other.y - other.height / 2.0);
                let room =
                    (top.max(ceiling + item.height / 2.0), bottom.min(floor - item.height / 2.0));
                if room.0 > room.1 && count > 0 {
                    break;
                }
                ((top, bottom), count) = (room, count + 1);
            }
            let run = chain.split_off(..count).unwrap_or_default();
            let mean = run.iter().map(|item| self.items[*item].y).sum::<f64>() / count as f64;
            run.iter().for_each(|item| self.items[*item].y = mean.max(top).min(bottom));
        }
    }

    /// Moves a column's items as near as they fit to the mean of their links in the columns that pull.
    fn settle(&mut self, column: &mut [usize], pulls: impl Fn(usize) -> bool) {
        for index in column.iter() {
            let pulling = self.pulls(&self.items[*index]).filter(|pull| pulls(pull.0));
            let (sum, count) = pulling.fold((0.0, 0.0), |(sum, n), pull| (sum + pull.1, n + 1.0));
            if count > 0.0 {
                self.items[*index].y = sum / count;
            }
        }
        column.sort_by(|a, b| self.items[*a].y.total_cmp(&self.items[*b].y));

        // Items that would overlap are pooled into a stack, whose top is the mean of what they want.
        let mut stacks: Vec<(f64, usize)> = Vec::new();
        let mut offset = 0.0;
        for item in column.iter().map(|index| &self.items[*index]) {
            let (mut sum, mut count) = (item.y - item.height / 2.0 - offset, 1);
            offset += item.height;
            while let Some(above) = stacks.pop_if(|(s, n)| *s / *n as f64 > sum / count as f64) {
                (sum, count) = (sum + above.0, count + above.1);
            }
            stacks.push((sum, count));
        }
        let tops = stacks.iter().flat_map(|(sum, n)| std::iter::repeat_n(sum / *n as f64, *n));
        let mut offset = 0.0;
        for (index, top) in column.iter().zip(tops) {
            let item = &mut self.items[*index];
            item.y = top + offset + item.height / 2.0;
            offset += item.height;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossed_links_are_untangled_and_boxes_stay_apart() {
        let mut layout = ColumnLayout::default();
        let left: Vec<_> = (0..5).map(|_| layout.add(0, 40.0, 30.0)).collect();
        let right: Vec<_> = (0..5).map(|_| layout.add(1, 40.0, 50.0)).collect();
        let pairs = [(0, 3), (1, 0), (2, 4), (3, 2), (4, 1)].map(|(a, b)| (left[a], right[b]));
        pairs.iter().for_each(|(a, b)| layout.link(*a, *b, 0.0));
        layout.arrange();

        let mut heights = pairs.map(|(a, b)| (layout.items[a].y, layout.items[b].y));
        heights.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(heights.is_sorted_by(|a, b| b.0 - a.0 > 29.9 && b.1 - a.1 > 49.9), "{heights:?}");
        assert!(layout.columns[0].1 < layout.columns[1].0);
    }
}
