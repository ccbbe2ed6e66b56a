//! The prover works from the top down and the network from the bottom up, so on random sheets with
//! recursion, negation and simultaneous moves each checks the other.

use agon_core::{Seed, Stream};

use crate::tables;

struct Author(Stream);

impl Author {
    fn one_of(&mut self, choices: &[&str]) -> String {
        choices[self.0.below(choices.len() as u64) as usize].to_owned()
    }

    fn pair(&mut self) -> String {
        let mut term = || self.one_of(&["?w", "?x", "?x", "?y", "?y", "?z", "1", "2"]);
        format!("{} {}", term(), term())
    }

    /// A rule that may read the `known` relations, and negate all of them but the `recursive` ones.
    fn rule(&mut self, head: &str, known: &[&str], recursive: &[&str]) -> String {
        let mut body = Vec::new();
        for _ in 0..1 + self.0.below(3) {
            let plain = self.one_of(&[known, recursive].concat()).replace('_', &self.pair());
            let other = self.one_of(known).replace('_', &self.pair());
            body.push(match self.0.below(8) {
                0 | 1 => format!("(not {other})"),
                2 => format!("(or {plain} (not {other}))"),
                3 => format!("(distinct {}) {plain}", self.pair()),
                _ => plain,
            });
        }
        let mut rule = format!("(<= {} {}", head.replace('_', &self.pair()), body.join(" "));
        for variable in ["?w", "?x", "?y", "?z"] {
            if rule.contains(variable) {
                rule += &format!(" (n {variable})");
            }
        }
        rule + ")\n"
    }

    fn sheet(&mut self) -> String {
        let mut text = "(role a) (role b) (n 1) (n 2) (n 3) (e 1 2) (e 2 3) (e 3 1)
            (init (f 1 2)) (init (f 2 2)) (init (g 3 1)) (init turn) (<= (next turn) (not (true turn)))
            (legal a (m 1 1)) (legal b (m 1 1)) (<= (goal a 100) won) (<= (goal a 0) (not won)) (goal b 1)\n"
            .to_owned();
        let mut known = vec!["(e _)", "(true (f _))", "(true (g _))", "(true turn)"];
        for group in [["(p _)", "(q _)"], ["(r _)", "(s _)"]] {
            for head in [group, group].concat() {
                text += &self.rule(head, &known, &group);
            }
            known.extend(group);
        }
        text += &self.rule("(legal a (m _))", &known, &[]);
        text += &self.rule("(legal b (m _)) (true turn)", &known, &[]);
        text += &self.rule("won", &known, &[]);
        text += &self.rule("terminal (true (f 3 3))", &known, &[]);
        known.extend(["(does a (m _))", "(does b (m _))"].repeat(2));
        for head in ["(next (f _))", "(next (g _))"].repeat(2) {
            text += &self.rule(head, &known, &[]);
        }
        text
    }
}

#[test]
fn both_paths_agree_on_random_sheets() {
    let mut states = std::collections::BTreeSet::new();
    for seed in 0..300 {
        let mut author = Author(Seed(seed).stream("sheet", 0));
        let text = author.sheet();
        let [mut proved, mut wired] = tables(&text);
        for _ in 0..12 {
            let (snapshot, legal, points) = (proved.snapshot(), proved.legal(), proved.points());
            assert_eq!(
                (&snapshot, &legal, &points),
                (&wired.snapshot(), &wired.legal(), &wired.points()),
                "{text}"
            );
            let batch = wired.playouts(64, 0, true, 0).unwrap();
            assert_eq!(batch.points[0], 64 * points[0], "{text}");
            if proved.machine.is_terminal() {
                break;
            }
            let pick = |moves: &Vec<_>| moves[author.0.below(moves.len() as u64) as usize];
            let moves: Vec<_> = legal.iter().map(pick).collect();
            proved.step(&moves);
            wired.restart();
            wired.machine.load(&snapshot);
            wired.step(&moves);
            states.insert(snapshot);
        }
    }
    assert!(states.len() > 300, "the sheets are lively: {}", states.len());
}
