//! Where a diagram's boxes and arrows go. Time runs from left to right, and states and moves take
//! turns in columns. States that come one by one may share a column, to keep the picture narrow.

use rustc_hash::FxHashMap;

use super::layout::ColumnLayout;
use super::{Arrow, Diagram, StateBox, shorten};

/// Of one character and of one line, at the picture's font size.
const GLYPH: f64 = 8.45;
pub(super) const LINE: f64 = 17.0;
pub(super) const PADDING: f64 = 7.0;
/// Between two boxes of a column.
const SPACING: f64 = 26.0;
/// Between two boxes of a stack, besides the label of the arrow from one to the other.
const DROP: f64 = 46.0;
/// A picture has at most this many arrows per state, on average.
const ARROWS_PER_STATE: usize = 12;
/// More states than this fit no slide, however they are stacked.
const MOST_FOR_A_SLIDE: usize = 200;
/// On a slide 13⅓ inches wide, the text of a picture of this extent has 7 points.
const LEGIBLE: f64 = 1920.0;

/// The option of least extent. A later one, which is less plain, must gain a tenth.
pub(super) fn smallest<T>(options: impl Iterator<Item = T>, extent: impl Fn(&T) -> f64) -> T {
    let measured = options.map(|option| (extent(&option), option));
    let best = measured.reduce(|best, next| if next.0 < 0.9 * best.0 { next } else { best });
    best.expect("there is a plain option").1
}

pub(super) struct Placement<'a> {
    diagram: &'a Diagram,
    pub layout: ColumnLayout,
    /// Per node, the item of its stack, and how far below that item's centre it is.
    places: Vec<(usize, f64)>,
    /// Per node, the next one down in its stack.
    below: Vec<Option<usize>>,
    /// Those of the best line come last, to be drawn on top.
    pub routes: Vec<Route<'a>>,
    /// How many arrows there is no room for.
    pub left_out: usize,
}

/// An arrow's way through the layout, from its left or upper end.
pub(super) struct Route<'a> {
    pub arrow: &'a Arrow,
    /// The nodes at its ends.
    ends: [usize; 2],
    pub items: Vec<usize>,
    /// Whether each end gets an arrowhead.
    pub heads: [bool; 2],
    /// Where the route meets the two nodes.
    pub ports: [(f64, f64); 2],
    pub label: (usize, Vec<String>),
    pub best: bool,
}

impl Route<'_> {
    /// Whether it goes straight down from one box of a stack to the next.
    pub fn is_drop(&self) -> bool {
        self.items.len() == 2
    }
}

pub(super) fn text_width<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    // East Asian scripts and emoji take two cells of a monospaced font.
    let cells = |line: &String| line.chars().map(|c| 1 + usize::from(c >= '\u{2e80}')).sum();
    lines.into_iter().map(cells).max().unwrap_or(0) as f64 * GLYPH
}

impl StateBox {
    pub(super) fn size(&self) -> (f64, f64) {
        let width = text_width(self.label.iter().chain(&self.result)).max(4.0 * GLYPH);
        let band = if self.result.is_some() { LINE + PADDING } else { 0.0 };
        (width + 2.0 * PADDING, self.label.len().max(1) as f64 * LINE + 1.5 * PADDING + band)
    }
}

/// A long step by itself is broken in two, inside as few brackets as can be. Width is what makes
/// the text on a slide small.
fn label_lines(moves: &[String]) -> Vec<String> {
    let depth = |text: &str| text.matches('(').count().saturating_sub(text.matches(')').count());
    if let [only] = moves
        && only.len() > 11
        && let Some((at, _)) = only
            .match_indices(' ')
            .min_by_key(|(at, _)| (depth(&only[..*at]), at.abs_diff(only.len() / 2)))
    {
        return shorten([only[..at].to_owned(), only[at + 1..].to_owned()].iter(), 2);
    }
    shorten(moves.iter(), 3)
}

impl<'a> Placement<'a> {
    /// The plan whose text is largest on a slide.
    pub fn for_slide(diagram: &'a Diagram) -> Placement<'a> {
        let tallest = if diagram.suits_a_slide() { 8 } else { 1 };
        smallest((1..=tallest).map(|tallest| Placement::new(diagram, tallest)), Placement::extent)
    }

    /// The width of the 16:9 slide that holds it.
    pub fn extent(&self) -> f64 {
        self.layout.width.max(self.layout.height * 16.0 / 9.0)
    }

    pub fn is_legible(&self) -> bool {
        self.extent() <= LEGIBLE
    }

    pub fn centre(&self, node: usize) -> (f64, f64) {
        let (item, offset) = self.places[node];
        let (x, y) = self.layout.centre(item);
        (x, y + offset)
    }

    fn new(diagram: &'a Diagram, tallest: usize) -> Placement<'a> {
        let mut placement = Placement {
            diagram,
            layout: ColumnLayout::default(),
            places: vec![(0, 0.0); diagram.nodes.len()],
            below: vec![None; diagram.nodes.len()],
            routes: Vec::new(),
            left_out: 0,
        };
        placement.add_nodes(tallest);
        placement.add_routes();
        placement.layout.arrange();
        for Route { items, .. } in &placement.routes {
            placement.layout.straighten(&items[1..items.len() - 1]);
        }
        placement.spread_ports();
        placement.routes.sort_by_key(|route| route.best);
        placement
    }

    /// Gives each distance from the start a column, but stacks up to `tallest` lone states in one.
    fn add_nodes(&mut self, tallest: usize) {
        let depths = self.diagram.depths();
        let mut order: Vec<usize> = (0..depths.len()).collect();
        order.sort_by_key(|node| depths[*node]);
        let layers: Vec<_> = order.chunk_by(|a, b| depths[*a] == depths[*b]).collect();
        let runs = layers.chunk_by(|a, b| a.len() == 1 && b.len() == 1);
        for (index, layers) in runs.flat_map(|run| run.chunks(tallest)).enumerate() {
            match layers {
                [layer] => layer.iter().for_each(|node| self.add_stack(2 * index, &[*node])),
                lone => self.add_stack(2 * index, &lone.concat()),
            }
        }
    }

    fn add_stack(&mut self, column: usize, stack: &[usize]) {
        let (item, mut width, mut height) = (self.layout.items.len(), 0.0_f64, 0.0);
        for (level, &node) in stack.iter().enumerate() {
            let size = self.diagram.nodes[node].size();
            self.places[node] = (item, height + size.1 / 2.0);
            self.below[node] = stack.get(level + 1).copied();
            (width, height) = (width.max(size.0), height + size.1);
            let mut arrows = self.diagram.arrows_from(node);
            if let Some(drop) = arrows.find(|arrow| Some(arrow.to) == self.below[node]) {
                let lines = shorten(drop.moves.iter(), 3);
                width = width.max(text_width(&lines));
                height += DROP + lines.len() as f64 * LINE;
            }
        }
        stack.iter().for_each(|node| self.places[*node].1 -= height / 2.0);
        self.layout.add(column, width, height + SPACING);
    }

    /// An arrow and its reverse share a route if they have the same moves.
    fn add_routes(&mut self) {
        let mut by_ends = FxHashMap::<_, usize>::default();
        let room = 2 * ARROWS_PER_STATE * self.diagram.nodes.len();
        for arrow in &self.diagram.arrows {
            let reverse = by_ends.get(&(arrow.to, arrow.from)).map(|at| &mut self.routes[*at]);
            if let Some(reverse) = reverse.filter(|route| route.arrow.moves == arrow.moves) {
                reverse.heads = [true; 2];
                reverse.best |= arrow.best;
            } else if self.layout.items.len() > room && !arrow.best {
                self.left_out += 1;
            } else {
                by_ends.insert((arrow.from, arrow.to), self.routes.len());
                let route = self.route(arrow);
                self.routes.push(route);
            }
        }
    }

    fn route(&mut self, arrow: &'a Arrow) -> Route<'a> {
        let column = |node: usize| self.layout.items[self.places[node].0].column;
        let (from, to) = (column(arrow.from), column(arrow.to));
        let backwards = to < from;
        let ends = if backwards { [arrow.to, arrow.from] } else { [arrow.from, arrow.to] };
        let mut items = ends.map(|node| self.places[node].0).to_vec();
        let mut label = (0, shorten(arrow.moves.iter(), 3));
        if self.below[arrow.from] != Some(arrow.to) {
            let lines = label_lines(&arrow.moves);
            let size = (text_width(&lines) + 4.0, lines.len() as f64 * LINE + 8.0);
            let labelled = if backwards { from - 1 } else { from + 1 };
            let first = from.min(to) + 1;
            let between = (first..from.max(to).max(labelled + 1)).map(|column| {
                let (width, height) = if column == labelled { size } else { (0.0, 10.0) };
                self.layout.add(column, width, height)
            });
            items.splice(1..1, between);
            let last = items.len() - 1;
            for (at, &[from, to]) in items.array_windows().enumerate() {
                let offset =
                    |end: usize, is_end| if is_end { self.places[ends[end]].1 } else { 0.0 };
                self.layout.link(from, to, offset(0, at == 0) - offset(1, at + 1 == last));
            }
            label = (items[1 + labelled - first], lines);
        }
        let (heads, ports) = ([backwards, !backwards], [(0.0, 0.0); 2]);
        Route { arrow, ends, items, heads, ports, label, best: arrow.best }
    }

    /// Spreads the routes that meet one side of a box along it, in the order in which they leave.
    fn spread_ports(&mut self) {
        let mut ends = Vec::new();
        for index in 0..self.routes.len() {
            let Route { items, ends: nodes, .. } = &self.routes[index];
            if self.routes[index].is_drop() {
                let port = |node: usize, side: f64| {
                    let (x, y) = self.centre(node);
                    (x, y + side * self.diagram.nodes[node].size().1 / 2.0)
                };
                self.routes[index].ports = [port(nodes[0], 1.0), port(nodes[1], -1.0)];
                continue;
            }
            let item = |at: usize| &self.layout.items[items[at]];
            let last = items.len() - 1;
            for (end, own, next) in [(0, item(0), item(1)), (1, item(last), item(last - 1))] {
                ends.push(((nodes[end], next.column > own.column), next.y, index, end));
            }
        }
        ends.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for side in ends.chunk_by(|a, b| a.0 == b.0) {
            let (node, on_right) = side[0].0;
            let ((x, y), (width, height)) = (self.centre(node), self.diagram.nodes[node].size());
            let x = if on_right { x + width / 2.0 } else { x - width / 2.0 };
            for ((_, _, route, end), place) in side.iter().zip(1..) {
                let share = f64::from(place) / (side.len() + 1) as f64;
                self.routes[*route].ports[*end] = (x, y + (share - 0.5) * height);
            }
        }
    }
}

impl Diagram {
    pub(super) fn suits_a_slide(&self) -> bool {
        self.nodes.len() <= MOST_FOR_A_SLIDE
    }

    fn arrows_from(&self, node: usize) -> impl Iterator<Item = &Arrow> {
        let first = self.arrows.partition_point(|arrow| arrow.from < node);
        self.arrows[first..].iter().take_while(move |arrow| arrow.from == node)
    }

    /// Each node's distance from the start, along the arrows shown.
    fn depths(&self) -> Vec<usize> {
        let mut depths: Vec<_> = self.nodes.iter().map(|node| node.initial.then_some(0)).collect();
        let mut queue: Vec<usize> = (0..depths.len()).filter(|at| depths[*at].is_some()).collect();
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            next += 1;
            for arrow in self.arrows_from(from) {
                if depths[arrow.to].is_none() {
                    depths[arrow.to] = depths[from].map(|depth| depth + 1);
                    queue.push(arrow.to);
                }
            }
        }
        depths.into_iter().map(Option::unwrap_or_default).collect()
    }
}
