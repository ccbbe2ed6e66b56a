//! Seeded random programs, which use every kind of expression and rule.

use agon_core::{Seed, Stream};

use crate::{agreement, source};

const DECLARATIONS: &str = "
  seats 2
  type Small = 0..6
  type Cell = (x : 0..6, y : 0..6)
  type Large = 0..139
  controlled pick : Seat -> Cell
  dynamic a : Small = 1
  dynamic wide : Int = 5
  dynamic maybe : Small
  dynamic row(i : Small) : Small = i
  dynamic grid(c : Cell) : Small = c.x
  dynamic lit(s : Seat, c : Cell) : Bool = (c.x + c.y * ordinal(s)) mod 3 = 0
  dynamic tag(c : Cell, s : Seat) : 1..3 = if c.y < 4 then c.x mod 3 + 1 else undef end
  at(p) = if p in Cell then grid(p) else p.x mod 2 end
  dynamic spot(s : Seat) : Cell = (ordinal(s), 3)
  dynamic few : set of Small = {1, 4}
  dynamic cells(s : Seat) : set of Cell = { c in Cell : (c.x * 3 + c.y + ordinal(s)) mod 4 = 0 }
  dynamic many : set of Large = { i in Large : i mod 9 = 0 }
  table(i : Small, j : Small) = sum k in 0..i : (k * j) mod 5
  near(c : Cell) : set of Cell = Cell & { c + d : d in {(0, 1), (1, 1), (-1, 0)} }
  chain(i) : Int = if i <= 0 or i > 6 then a else row(i) + chain(i - 2) end
  ray(c, s) : Bool = c in cells(s) or c in cells(next(s)) and ray(c + (1, 1), s)
  put(i, v) := row(i) := v
  score(s) = a + count(cells(s))
  terminal = false
";

/// Templates in which `N` is a number, `S` a small one, `B` a truth value, `C` a cell, `T` a seat,
/// `F`, `K` and `M` sets of small numbers, cells and large numbers, and `R` a rule. `#s` and `#c`
/// bind a small number or a cell, from the next `:`, `do` or `;` on. The first few need no depth.
const GRAMMAR: &[(char, usize, &[&str])] = &[
    (
        'N',
        4,
        &[
            "2",
            "-3",
            "a",
            "S",
            "(N + N)",
            "(N - N)",
            "(N * S)",
            "(N / 3)",
            "(N / (S - 7))",
            "(N mod (S + 1))",
            "(wide mod 100)",
            "abs(N)",
            "min(N, N)",
            "max(N, N)",
            "count(F)",
            "count(K)",
            "count(M)",
            "table(S, S)",
            "chain(N)",
            "if B then N else N end",
            "(sum #s in F : N)",
            "(count #c in K : B)",
            "(max #s in 0..S : N)",
            "min(M + {77})",
            "max(F + {0})",
            "let #s = S; in N end",
            "case S when 0, 1 then N when 2..4 then N else N end",
        ],
    ),
    (
        'S',
        5,
        &[
            "$s",
            "$s",
            "a",
            "3",
            "$c.x",
            "(N mod 7)",
            "row(S)",
            "grid(C)",
            "C.y",
            "if maybe = undef then S else maybe end",
        ],
    ),
    (
        'B',
        3,
        &[
            "($s < a)",
            "($c in cells(T))",
            "(maybe = $s)",
            "(N < N)",
            "(N = N)",
            "(C = C)",
            "(C <= C)",
            "(not B)",
            "(B and B)",
            "(B or B)",
            "(N in F)",
            "(N in M)",
            "(C in K)",
            "($c + (1, 0) in K)",
            "($c - (1, 2) not in cells(T))",
            "($c + (ordinal(self), 1) in cells(T))",
            "(F subset F)",
            "(K = K)",
            "(M != {})",
            "ray($c, T)",
            "(grid($c) = N)",
            "(grid($c) != maybe)",
            "(lit(T, $c) or tag($c, T) = maybe)",
            "(at($c + (1, 1)) = S)",
            "(exists #c in near($c) : tag($c, T) = undef)",
            "((count #c in Cell : $c + (0, 2) in Cell and grid($c + (0, 2)) = a) > 5)",
            "(near($c) subset cells(T))",
            "(near($c) & cells(T) = {})",
            "($c.x < $c.y)",
            "(exists #c in K : B)",
            "(all #s in F : B)",
            "(exists #c in near($c) : B)",
            "(all #c in near($c) : B)",
            "(all #s in 0..2, k in 0..1 with $c + (k, 0) in K : $c + ($s, k) in cells(T))",
            "(all #s in 1..2 : $c + (0, $s) in cells(T) or $c + ($s, 0) not in K)",
            "(exists #s in 1..3 : $c + ($s, 0) in cells(T))",
            "if B then B else B end",
        ],
    ),
    (
        'C',
        4,
        &[
            "$c",
            "$c",
            "spot(T)",
            "Cell(2, 5)",
            "Cell(S, S)",
            "min(K + {(6, 6)})",
            "if B then C else C end",
        ],
    ),
    ('T', 3, &["self", "next(self)", "seat1"]),
    (
        'F',
        3,
        &[
            "few",
            "Small",
            "{1, 2}",
            "(S..S)",
            "{S, S}",
            "(F + F)",
            "(F - F)",
            "(F & F)",
            "{ #s in F : B }",
            "(Small & { i + 1 : i in F })",
        ],
    ),
    (
        'K',
        3,
        &[
            "cells(T)",
            "Cell",
            "near($c)",
            "{C, C}",
            "(K + K)",
            "(K - K)",
            "(K & K)",
            "{ #c in K : B }",
            "{ #c in Cell : B }",
            "if B then K else K end",
        ],
    ),
    (
        'M',
        2,
        &[
            "many",
            "{0, 64, 139}",
            "{N mod 140}",
            "(M + M)",
            "(M - M)",
            "(M & M)",
            "{ c.x * 20 + c.y : c in K }",
            "{ i in M : i mod 7 != S }",
            "if B then M else M end",
        ],
    ),
    (
        'R',
        19,
        &[
            "a := S",
            "wide := N",
            "maybe := S",
            "maybe := undef",
            "row(S) := S",
            "row($s) := S",
            "grid(C) := S",
            "grid($c) := S",
            "put(S, S)",
            "lit(T, C) := B",
            "tag(C, T) := if B then 2 else undef end",
            "spot(T) := C",
            "cells(T) := K",
            "many := M",
            "insert S into few",
            "remove N from few",
            "insert C into cells(T)",
            "remove C from cells(T)",
            "insert N mod 140 into many",
            "R, R",
            "R, R",
            "R, R, R",
            "if B then R end",
            "if B then R else R end",
            "if B then R elseif B then R else R end",
            "forall #s in F do R end",
            "forall #c in K do R end",
            "forall #s in 0..S do row($s) := S end",
            "forall #c in K do grid($c) := S end",
            "choose #c in K do R ifnone R end",
            "choose #s in F do R end",
            "let #c = C; in R end",
            "seq R; R end",
            "seq R; R end",
            "seq wide := 0; while wide < 3 do seq if B then a := S end; wide := wide + 1 end end end",
        ],
    ),
];

struct Writer {
    stream: Stream,
    /// The variables in scope: their kind and name.
    bound: Vec<(char, String)>,
    names: usize,
}

impl Writer {
    fn write(&mut self, symbol: char, depth: u32) -> String {
        let (_, leaves, templates) = GRAMMAR.iter().find(|(known, ..)| *known == symbol).unwrap();
        let choices = match (symbol, depth) {
            (_, 0) => &templates[..*leaves],
            ('R', 2..) => &templates[*leaves..],
            _ => templates,
        };
        let template = choices[self.stream.below(choices.len() as u64) as usize];
        let (outer, mut text, mut pending) = (self.bound.len(), String::new(), None);
        let mut chars = template.chars().peekable();
        while let Some(c) = chars.next() {
            let stands_alone = !chars.peek().is_some_and(char::is_ascii_lowercase);
            match c {
                '#' => {
                    self.names += 1;
                    pending = Some((chars.next().unwrap(), format!("v{}", self.names)));
                    text += &pending.as_ref().unwrap().1;
                }
                '$' => {
                    let kind = chars.next().unwrap();
                    let latest = self
                        .bound
                        .iter()
                        .rfind(|(own, _)| *own == kind)
                        .map(|(_, name)| name.as_str());
                    text +=
                        latest.unwrap_or(if kind == 's' { "pick(self).y" } else { "pick(self)" });
                }
                'A'..='Z' if stands_alone => {
                    let depth = if symbol == 'R' && c != 'R' { 2 } else { depth.saturating_sub(1) };
                    text += &self.write(c, depth);
                    // The body has ended, and what follows, `ifnone` for one, cannot see the variable.
                    if c == 'R' {
                        self.bound.truncate(outer);
                    }
                }
                _ => {
                    text.push(c);
                    if matches!(c, ':' | ';') || text.ends_with(" do") {
                        self.bound.extend(pending.take());
                    }
                }
            }
        }
        self.bound.truncate(outer);
        text
    }
}

fn program(seed: u128) -> String {
    let mut writer = Writer { stream: Seed(seed).stream("rules", 0), bound: Vec::new(), names: 0 };
    let (legal, rule) = (
        writer.write('B', 3).replace("pick(self)", "m").replace("self", "s"),
        writer.write('R', 3),
    );
    let schedule = if seed.is_multiple_of(5) { "Simultaneous" } else { "Fair" };
    format!(
        "module Random use {schedule} {DECLARATIONS}\n  legal(s, m) = m = (0, 0) or {legal}\n  agent for each Seat\n    {rule}\n  end\nend\n"
    )
}

fn compare(seeds: std::ops::Range<u128>) {
    let matches = 4 * (seeds.end - seeds.start) as usize;
    let clean: usize = seeds.map(|seed| agreement::compare(&source(&program(seed)), 4, 8)).sum();
    assert!((matches / 4..matches).contains(&clean), "{clean} of {matches} matches had no fault");
}

#[test]
fn the_optimiser_agrees_on_random_programs() {
    compare(0..200);
}

#[test]
#[ignore = "takes minutes"]
fn the_optimiser_agrees_on_many_more() {
    compare(200..2500);
}
