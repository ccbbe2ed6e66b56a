//! One step of a match as an SVG picture.

use std::f64::consts::PI;
use std::fmt::{self, Write};

use agon_core::{Fact, Game, Machine, Playback, PlaybackError, Record, Seat, Value, printable};

use super::scene::{
    BoardLayout, Colour, Figure, Form, Part, PartRole, Picture, Point, SceneRenderer, fitting,
    flatten,
};
use super::{Audience, ScoreDisplay, is_scored, result};

/// The picture's width in pixels, margins included.
const WIDTH: f64 = 640.0;
const MARGIN: f64 = 16.0;
const LINE: f64 = 26.0;
const MAX_BOARD_HEIGHT: f64 = 800.0;
const MAX_FACTS: usize = 200;
const MAX_LINE_CHARS: usize = 200;

/// The state after `step` steps as `viewer` sees it, above the seats and their scores, and what
/// could not be drawn. A step past the end is the last one.
pub fn svg(
    game: &dyn Game,
    record: &Record,
    step: u32,
    viewer: Option<Seat>,
) -> Result<(String, Vec<String>), PlaybackError> {
    let mut machine = game.machine();
    let layout = BoardLayout::of_match(game, &mut *machine, record, viewer)?;
    let renderer = SceneRenderer::new(game.info(), layout);
    let mut playback = Playback::new(game, &mut *machine, record)?;
    let step = step.min(record.steps);
    let mut before = None;
    while playback.step() < step {
        if playback.step() + 1 == step {
            before = Some(playback.machine().facts(viewer)?);
        }
        playback.advance(None)?;
    }
    let machine = playback.machine();
    let facts = machine.facts(viewer)?;
    let before = before.as_deref().unwrap_or(&facts);
    let mut painter = StatePainter { renderer, scores: ScoreDisplay::of(game), viewer };
    let drawn = painter.paint(machine, [before, &facts], record, step, is_scored(record, step));
    Ok((drawn.svg, painter.renderer.builder.into_problem_texts()))
}

/// Draws a match for one seat while it is being played.
pub struct LiveSvg<'a> {
    painter: StatePainter<'a>,
    earlier_facts: Option<Vec<Fact>>,
}

/// One state as a picture.
pub struct StateSvg {
    pub svg: String,
    height: f64,
    board: Option<BoardPlacement>,
}

/// Where a flat board stands in a picture.
struct BoardPlacement {
    /// The board's middle in its own lengths, and in pixels.
    middle: [f64; 2],
    middle_pixel: [f64; 2],
    pixels_per_length: f64,
}

impl<'a> LiveSvg<'a> {
    pub fn new(game: &'a dyn Game, seat: Seat) -> LiveSvg<'a> {
        let renderer = SceneRenderer::new(game.info(), BoardLayout::from_random_play(game));
        let painter = StatePainter { renderer, scores: ScoreDisplay::of(game), viewer: Some(seat) };
        LiveSvg { painter, earlier_facts: None }
    }

    /// The machine's state, to which `record` has led.
    pub fn draw(&mut self, machine: &mut dyn Machine, record: &Record) -> StateSvg {
        let facts = machine.facts(self.painter.viewer).unwrap_or_default();
        if !self.painter.renderer.info.draws {
            self.painter.renderer.layout.observe(&facts);
        }
        let before = self.earlier_facts.as_deref().unwrap_or(&facts);
        let drawn = self.painter.paint(machine, [before, &facts], record, record.steps, false);
        self.earlier_facts = Some(facts);
        drawn
    }

    /// The cell that a move names, in parts of the last picture's width and height.
    pub fn place_of(&self, drawn: &StateSvg, mv: &Value) -> Option<[f64; 2]> {
        let BoardPlacement { middle, middle_pixel, pixels_per_length } = drawn.board.as_ref()?;
        let renderer = &self.painter.renderer;
        let [east, north, _] = renderer.builder.place(renderer.layout.target(mv)?).map(f64::from);
        let x = middle_pixel[0] + (east - middle[0]) * pixels_per_length;
        let y = middle_pixel[1] - (north - middle[1]) * pixels_per_length;
        Some([x / WIDTH, y / drawn.height]).filter(|at| at.iter().all(|it| (0.0..1.0).contains(it)))
    }
}

struct StatePainter<'a> {
    renderer: SceneRenderer<'a>,
    scores: ScoreDisplay,
    viewer: Option<Seat>,
}

impl StatePainter<'_> {
    /// Where there is no board, it lists the `facts`, and marks those that were not there `before`.
    fn paint(
        &mut self,
        machine: &mut dyn Machine,
        [before, facts]: [&[Fact]; 2],
        record: &Record,
        step: u32,
        is_last: bool,
    ) -> StateSvg {
        let (info, shapes) = (self.renderer.info, self.renderer.shapes(machine, self.viewer));
        let mut svg = SvgBody { body: String::new(), height: MARGIN };
        let board = match self.renderer.picture(&shapes, facts) {
            Some(picture) => svg.picture(&picture),
            None => {
                svg.facts(facts, before);
                None
            }
        };
        let scores = self.scores.points(info, machine, Audience::of_view(self.viewer), is_last);
        for (seat, (name, style)) in self.renderer.builder.seats.iter().enumerate() {
            let score = scores.get(seat).map(|points| format!(": {points}")).unwrap_or_default();
            let symbol = Part::new(PartRole::Badge, style.symbol.form(18), Some(style.colour));
            let centre = [MARGIN + 10.0, -svg.height - LINE / 2.0];
            svg.part(&symbol.edge(Colour::WHITE.faded(50), 1), centre, 0.0, 1.0);
            svg.line(&format!("{name} ({}){score}", record.seats[seat].bot), 28.0, Colour::WHITE);
        }
        if is_last {
            svg.line(&result(info, record, None), 0.0, Colour::hex(0xffd43b));
        }
        let (body, height) = (svg.body, (svg.height + MARGIN).ceil());
        let title = format!("{}, step {step}", info.name());
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"system-ui, sans-serif\" font-weight=\"600\" \
             stroke-linecap=\"round\" stroke-linejoin=\"round\" fill-rule=\"evenodd\">\n\
             <title>{}</title>\n<rect width=\"100%\" height=\"100%\" rx=\"12\" fill=\"#0e131d\"/>\n{body}</svg>\n",
            Escaped(&title)
        );
        StateSvg { svg, height, board }
    }
}

/// Elements so far. SVG's `y` grows downwards, so pictures' `y` is negated as it is written.
struct SvgBody {
    body: String,
    height: f64,
}

impl SvgBody {
    fn add(&mut self, element: fmt::Arguments) {
        let _ = writeln!(self.body, "{element}");
    }

    /// SVG does not wrap text, so a long line gets smaller type.
    fn line(&mut self, text: &str, indent: f64, colour: Colour) {
        let text = match text.char_indices().nth(MAX_LINE_CHARS) {
            Some((end, _)) => &format!("{}…", &text[..end]),
            None => text,
        };
        let size = fitting(text, (WIDTH - 2.0 * MARGIN - indent) as i32, 16);
        let (x, y, text) = (MARGIN + indent, self.height + LINE * 0.72, Escaped(text));
        self.add(format_args!(
            r#"<text x="{x}" y="{y:.1}" font-size="{size}" fill="{colour}">{text}</text>"#
        ));
        self.height += LINE;
    }

    fn facts(&mut self, facts: &[Fact], before: &[Fact]) {
        for fact in facts.iter().take(MAX_FACTS) {
            match before.contains(fact) {
                true => self.line(&fact.to_string(), 16.0, Colour::hex(0xb8c2d6)),
                false => self.line(&format!("+ {fact}"), 0.0, Colour::hex(0xffd43b)),
            }
        }
        if facts.len() > MAX_FACTS {
            self.line(&format!("and {} more", facts.len() - MAX_FACTS), 16.0, Colour::WHITE);
        }
        self.height += MARGIN;
    }

    /// A solid picture is drawn in perspective, and so has no placement.
    fn picture(&mut self, picture: &Picture) -> Option<BoardPlacement> {
        let [turn, tilt, _] = picture.settings.camera;
        if picture.settings.solid {
            self.picture(&flatten(picture, turn, tilt));
            return None;
        }
        let (low, high) = (picture.settings.low, picture.settings.high);
        let (left, top, across, down) = (low[0], -high[1], high[0] - low[0], high[1] - low[1]);
        let (y, width) = (self.height, WIDTH - 2.0 * MARGIN);
        let height = (width * f64::from(down) / f64::from(across)).min(MAX_BOARD_HEIGHT).round();
        self.add(format_args!(
            r#"<svg x="{MARGIN}" y="{y}" width="{width}" height="{height}" viewBox="{left} {top} {across} {down}">"#
        ));
        picture.figures.iter().for_each(|figure| self.figure(figure));
        self.add(format_args!("</svg>"));
        self.height += height + MARGIN / 2.0;
        if !picture.settings.caption.is_empty() {
            self.line(&picture.settings.caption, 0.0, Colour::WHITE);
        }
        Some(BoardPlacement {
            middle: [0, 1].map(|axis| f64::midpoint(low[axis].into(), high[axis].into())),
            middle_pixel: [WIDTH / 2.0, y + height / 2.0],
            pixels_per_length: (width / f64::from(across)).min(height / f64::from(down)),
        })
    }

    fn figure(&mut self, figure: &Figure) {
        let scales = figure.scales();
        for &(colour, width) in &figure.look.lines {
            let radii = scales.iter().map(|scale| scale * f64::from(width) / 2.0);
            let data = capsules(&Vec::from_iter(figure.points.iter().copied().zip(radii)));
            let paint = Paint(Some(colour), None);
            self.add(format_args!(r#"<path d="{data}" fill-rule="nonzero"{paint}/>"#));
        }
        for (point, scale) in figure.points.iter().zip(scales) {
            for part in &figure.look.parts {
                let angle = if part.role == PartRole::Badge { 0.0 } else { figure.angle() };
                self.part(part, part.centre(*point, figure.angle()), angle, scale);
            }
        }
    }

    fn part(&mut self, part: &Part, [x, y]: [f64; 2], angle: f64, scale: f64) {
        let mut transform = format!("translate({x:.0} {:.0})", -y);
        if angle != 0.0 {
            transform += &format!(" rotate({:.0})", -angle.to_degrees());
        }
        if scale != 1.0 {
            transform += &format!(" scale({scale:.2})");
        }
        let paint = Paint(part.fill, part.edge);
        let rest = format!(r#"transform="{transform}"{paint}"#);
        match &part.form {
            Form::Disc { size } => {
                self.add(format_args!(r#"<circle r="{}" {rest}/>"#, f64::from(*size) / 2.0));
            }
            Form::Box { size: [width, height, _], corner } => self.add(format_args!(
                r#"<rect x="{}" y="{}" width="{width}" height="{height}" rx="{corner}" {rest}/>"#,
                f64::from(-width) / 2.0,
                f64::from(-height) / 2.0,
            )),
            Form::Polygon { loops, .. } => {
                let data: String = loops.iter().map(|corners| closed(corners)).collect();
                self.add(format_args!(r#"<path d="{data}" {rest}/>"#));
            }
            Form::Text { size, text } => self.add(format_args!(
                r#"<text font-size="{size}" text-anchor="middle" dy=".35em" {rest}>{}</text>"#,
                Escaped(text)
            )),
        }
    }
}

/// Path data for a polygon.
fn closed(corners: &[[i32; 2]]) -> String {
    let corners: Vec<String> = corners.iter().map(|[x, y]| format!("{x},{}", -y)).collect();
    format!("M{}Z", corners.join(" "))
}

/// Path data for a line with a radius at each point: a capsule from each point to the next.
fn capsules(joints: &[(Point, f64)]) -> String {
    let ends = joints.iter().zip(joints.iter().skip(1).chain(joints.last()));
    let capsule = |(from, to): (&(Point, f64), &(Point, f64))| {
        let heading = f64::from(to.0[1] - from.0[1]).atan2((to.0[0] - from.0[0]).into());
        let cap = |&([x, y, _], radius): &(Point, f64), heading: f64| {
            let (east, south) = (radius * heading.sin(), radius * heading.cos());
            let (x, y) = (f64::from(x) + east, south - f64::from(y));
            let [x, y, across, down] = [x, y, -2.0 * east, -2.0 * south].map(|n| n.round() as i64);
            format!("{x},{y}a1,1 0 0 0 {across},{down}")
        };
        format!("M{}L{}Z", cap(from, heading + PI), cap(to, heading))
    };
    ends.take(joints.len().max(2) - 1).map(capsule).collect()
}

/// The attributes for a fill and an outline.
struct Paint(Option<Colour>, Option<(Colour, i32)>);

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut colour = |name: &str, colour: Option<Colour>| match colour {
            None => write!(f, r#" {name}="none""#),
            Some(colour) if colour.opacity() == 100 => write!(f, r#" {name}="{colour}""#),
            Some(colour) => {
                let opacity = f64::from(colour.opacity()) / 100.0;
                write!(f, r#" {name}="{colour}" {name}-opacity="{opacity}""#)
            }
        };
        colour("fill", self.0)?;
        let Some((stroke, width)) = self.1 else { return Ok(()) };
        colour("stroke", Some(stroke))?;
        write!(f, r#" stroke-width="{width}""#)
    }
}

/// Text for XML, which allows no control characters even as references.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|c| match c {
            '&' | '<' | '>' => write!(f, "&#{};", u32::from(c)),
            '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}
