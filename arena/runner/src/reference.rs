//! A game's reference for bot authors, made from its rules and their comments.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use agon_analysis::State;
use agon_core::{Chance, Game, GameInfo, Limits, RuleError, Seed, Type, listed};
use agon_scripting::api::{Api, Builtin, Member};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Reference {
    pub game: String,
    pub doc: String,
    pub seats: Vec<String>,
    /// The fewest and the most seats.
    pub seat_range: (usize, usize),
    /// The default fuel for one decision.
    pub fuel: u64,
    pub parameters: Vec<ReferenceLine>,
    /// How a bot sets its move.
    pub moves: Vec<ReferenceLine>,
    /// What the rules let a bot read.
    pub functions: Vec<ReferenceLine>,
    /// For rules without functions, one of each kind of fact in the initial state.
    pub facts: Vec<ReferenceLine>,
    pub types: Vec<ReferenceLine>,
    /// What every game offers.
    pub builtins: Vec<ReferenceLine>,
    /// The bundled bots that play it.
    pub bots: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct ReferenceLine {
    pub name: String,
    /// The name with its parameters and type.
    pub form: String,
    pub doc: String,
}

fn entry(name: &str, form: String, doc: &str) -> ReferenceLine {
    ReferenceLine {
        name: name.to_owned(),
        form,
        doc: doc.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

impl Reference {
    pub fn of(game: &Arc<dyn Game>) -> Result<Reference, RuleError> {
        let info = game.info();
        let mut reference = Reference {
            game: info.name().to_owned(),
            doc: info.doc.trim().to_owned(),
            seats: info.seats.clone(),
            seat_range: info.seat_range,
            fuel: Limits::of(info).fuel,
            parameters: info
                .settings
                .iter()
                .map(|setting| {
                    let (name, ty, value) = (&setting.name, &setting.ty, &setting.value);
                    entry(name, format!("{name} : {ty} = {value}"), &setting.doc)
                })
                .collect(),
            moves: Vec::new(),
            functions: Vec::new(),
            facts: Vec::new(),
            types: types(info),
            builtins: Vec::new(),
            bots: agon_bots::for_game(info.name()).map(|bot| bot.name()).collect(),
        };
        for (name, member) in Api::new(game.clone()).members() {
            reference.add(info, name, *member);
        }
        if info.move_type.is_none() {
            reference.add_examples(&**game)?;
        }
        Ok(reference)
    }

    fn add(&mut self, info: &GameInfo, name: &str, member: Member) {
        let call = |parameters: Vec<String>| format!("game.{name}({})", parameters.join(", "));
        match member {
            Member::Function(index) => {
                let function = &info.functions[index];
                let parameters =
                    function.parameters.iter().map(|p| format!("{} : {}", p.name, p.ty));
                let head = match function.parameters.len() {
                    0 => format!("game.{name}"),
                    _ => call(parameters.collect()),
                };
                let hidden =
                    if function.is_hidden { " (hidden at times: ask `canSee`)" } else { "" };
                let doc = format!("{}{hidden}", function.doc);
                self.functions.push(entry(name, format!("{head} : {}", function.result), &doc));
            }
            Member::Builtin(Builtin::Move) if name == info.controlled => {
                let ty = info.move_type.as_ref().map_or("MOVE".to_owned(), Type::to_string);
                self.moves.push(entry(name, format!("game.{name} = {ty}"), &info.controlled_doc));
            }
            Member::Builtin(builtin) => {
                let form = match builtin.info().parameters {
                    Some(parameters) => call(parameters.iter().map(|p| (*p).to_owned()).collect()),
                    None => format!("game.{name}"),
                };
                self.builtins.push(entry(name, form, builtin.info().doc));
            }
        }
    }

    /// Rules without types are described by example, from their initial state.
    fn add_examples(&mut self, game: &dyn Game) -> Result<(), RuleError> {
        let mut machine = game.machine();
        machine.start(&mut Chance::of_match(Seed(0)))?;
        for (seat, legal) in self.seats.iter().zip(State::of(game, &mut *machine, &[])?.legal) {
            self.moves.push(entry(seat, format!("{seat}, at the start"), &listed(legal, 6)));
        }
        for kind in machine.facts(None)?.chunk_by(|a, b| a.name == b.name) {
            let name = &kind[0].name;
            self.facts.push(entry(name, format!("game.facts({name:?})"), &listed(kind, 3)));
        }
        Ok(())
    }
}

/// The named types that moves and functions use.
fn types(info: &GameInfo) -> Vec<ReferenceLine> {
    let mut pending: Vec<&Type> = info.move_type.iter().collect();
    for function in &info.functions {
        pending.extend(function.parameters.iter().map(|p| &p.ty).chain([&function.result]));
    }
    let mut named = BTreeMap::new();
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Set(element) => pending.push(element),
            Type::Enum(members) => {
                let quoted = members.members.iter().map(|member| format!("{member:?}"));
                named.insert(&members.name, listed(quoted, 24));
            }
            Type::Record(record) => {
                pending.extend(&record.fields);
                let unnamed = agon_core::RecordType {
                    name: None,
                    names: record.names.clone(),
                    fields: record.fields.clone(),
                };
                named.extend(
                    record
                        .name
                        .as_ref()
                        .map(|name| (name, Type::Record(unnamed.into()).to_string())),
                );
            }
            Type::Bool | Type::Int { .. } => {}
        }
    }
    named.into_iter().map(|(name, values)| entry(name, name.clone(), &values)).collect()
}

/// A column of forms is no wider than this; a longer form has its comment on the next line.
const FORM_WIDTH: usize = 44;

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.game)?;
        self.doc.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        write!(f, "\nSeats: {}", self.seats.join(", "))?;
        match self.seat_range {
            (fewest, most) if fewest < most => {
                writeln!(f, " ({fewest} to {most}, with --set seats=N)")?
            }
            _ => writeln!(f)?,
        }
        writeln!(f, "Fuel for one decision: {}", self.fuel)?;
        writeln!(f, "Bundled bots: {}", self.bots.join(", "))?;
        for (title, entries) in [
            ("Parameters, for --set NAME=VALUE", &self.parameters),
            ("Your move", &self.moves),
            ("What you can read", &self.functions),
            ("Facts at the start", &self.facts),
            ("Types", &self.types),
            ("In every game", &self.builtins),
        ] {
            let widths = entries.iter().map(|entry| entry.form.chars().count());
            let width = widths.filter(|width| *width <= FORM_WIDTH).max().unwrap_or(2);
            if !entries.is_empty() {
                writeln!(f, "\n{title}")?;
            }
            for ReferenceLine { form, doc, .. } in entries {
                match form.chars().count() {
                    _ if doc.is_empty() => writeln!(f, "  {form}")?,
                    ..=FORM_WIDTH => writeln!(f, "  {form:<width$}  {doc}")?,
                    _ => writeln!(f, "  {form}\n  {:width$}  {doc}", "")?,
                }
            }
        }
        Ok(())
    }
}
