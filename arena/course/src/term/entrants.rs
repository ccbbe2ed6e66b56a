//! The students and teams that hand in work for one assignment.

use std::collections::HashMap;

use serde::Serialize;

use super::people::People;
use super::{Assignment, StudentGrade};
use crate::intake::one_line;
use crate::report::Aliases;
use crate::roster::{Student, id_key, team_key};

/// A student who works alone, or a team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entrant {
    /// It stays the same all term, and is the entrant's key in the file of aliases.
    pub key: String,
    /// No other entrant of the assignment has it.
    pub name: String,
    /// The name that classmates see.
    pub alias: String,
    pub students: Vec<Student>,
    /// The key of each id that these students have had.
    #[serde(skip)]
    pub(super) senders: Vec<String>,
}

pub struct Entrants {
    /// In order of name.
    pub all: Vec<Entrant>,
    by_sender: HashMap<String, usize>,
}

impl Entrants {
    /// Students keep the team that they had in the `released` grades, whatever the roster says now.
    pub fn new(people: &People, assignment: &Assignment, released: &[StudentGrade]) -> Entrants {
        let mut students = people.students.clone();
        for grade in released {
            if let Some(at) = people.position(&grade.id) {
                students[at].team.clone_from(&grade.team);
            }
        }
        let (mut all, mut teams) = (Vec::<Entrant>::new(), HashMap::new());
        for student in students {
            let (team, ids) = (student.team.as_deref(), people.ids_of(&student));
            let at =
                team.map_or(all.len(), |team| *teams.entry(team_key(team)).or_insert(all.len()));
            if at == all.len() {
                all.push(Entrant {
                    key: team
                        .map_or_else(|| ids[0].clone(), |team| format!("team {}", team_key(team))),
                    name: one_line(team.unwrap_or(&student.name)),
                    alias: String::new(),
                    students: Vec::new(),
                    senders: Vec::new(),
                });
            }
            all[at].senders.extend(ids.iter().map(|id| id_key(id)));
            all[at].senders.sort();
            all[at].senders.dedup();
            all[at].students.push(student);
        }
        tell_namesakes_apart(&mut all, assignment);
        all.sort_by_cached_key(|entrant| (entrant.name.to_lowercase(), entrant.name.clone()));
        let each = all.iter().enumerate();
        let senders = each.flat_map(|(at, it)| it.senders.iter().map(move |id| (id.clone(), at)));
        Entrants { by_sender: senders.collect(), all }
    }

    pub fn position(&self, student: &str) -> Option<usize> {
        self.by_sender.get(&id_key(student)).copied()
    }

    pub fn of(&self, student: &str) -> Option<&Entrant> {
        self.position(student).map(|at| &self.all[at])
    }

    pub fn team(&self, name: &str) -> Option<&Entrant> {
        let key = format!("team {}", team_key(name));
        self.all.iter().find(|entrant| entrant.key == key)
    }

    /// Gives each entrant its public name. Without `aliases` that is its real one.
    pub fn publish(&mut self, mut aliases: Option<&mut Aliases>) {
        for entrant in &mut self.all {
            entrant.alias = match &mut aliases {
                Some(aliases) => aliases.get_or_draw(&entrant.key).to_owned(),
                None => entrant.real_name(),
            };
        }
    }
}

impl Entrant {
    /// Its name without the id that tells it from a namesake.
    pub(super) fn real_name(&self) -> String {
        one_line(self.students[0].team.as_ref().unwrap_or(&self.students[0].name))
    }
}

/// Adds an id to each name that another entrant or a bot has too.
fn tell_namesakes_apart(all: &mut [Entrant], assignment: &Assignment) {
    let bundled = agon_bots::BOTS.iter().map(|bot| bot.name());
    let bots =
        bundled.map(str::to_owned).chain(assignment.references.iter().map(|it| it.name.clone()));
    let mut taken = HashMap::<String, usize>::new();
    for name in bots.chain(all.iter().map(|entrant| entrant.name.clone())) {
        *taken.entry(name.to_lowercase()).or_default() += 1;
    }
    for entrant in all {
        let mut allowed = 1;
        while taken.get(&entrant.name.to_lowercase()).is_some_and(|count| *count > allowed) {
            entrant.name = one_line(&format!("{} ({})", entrant.name, entrant.students[0].id));
            allowed = 0;
        }
        taken.entry(entrant.name.to_lowercase()).or_insert(1);
    }
}
