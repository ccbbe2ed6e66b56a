//! What each name means in each module.

use agon_core::{Diagnostic, Span, Type, Word};
use rustc_hash::FxHashMap;

use super::{Checker, Origin};
use crate::hir::StoredId;
use crate::syntax::ast::{Declaration, DeclarationKind as Kind, Name};

pub type ItemId = usize;
pub type Scope<'a> = FxHashMap<&'a str, Entity>;

/// A declaration, or the one that overrides it.
pub struct DeclaredItem<'a> {
    pub module: usize,
    pub declaration: &'a Declaration,
    pub public: bool,
    pub hidden: bool,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub enum Meaning {
    Unchecked,
    BeingChecked,
    Failed,
    Type(Type),
    Constant(Type, Vec<Word>),
    Stored(StoredId),
    /// The declared types of a routine's parameters and result.
    Signature(Vec<Option<Type>>, Option<Type>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    DeclaredItem(ItemId),
    /// A member of an enum, a seat or a named agent.
    Member(ItemId),
}

/// Whether the declaration's name goes into its module's scope.
fn is_named(declaration: &Declaration) -> bool {
    matches!(
        declaration.kind,
        Kind::Param { .. }
            | Kind::Enum(_)
            | Kind::Type(_)
            | Kind::Stored { .. }
            | Kind::Derived { .. }
            | Kind::Action { .. }
    )
}

fn members(declaration: &Declaration) -> &[Name] {
    match &declaration.kind {
        Kind::Enum(names) | Kind::Seats { names, .. } => names,
        Kind::Agent { for_each: false, .. } => std::slice::from_ref(&declaration.name),
        _ => &[],
    }
}

impl<'a> Checker<'a> {
    pub(super) fn collect_names(&mut self) {
        let modules = self.modules;
        self.scopes = vec![Scope::default(); modules.list.len()];
        for &module in &modules.order {
            for declaration in &modules.list[module].syntax.declarations {
                let item = DeclaredItem {
                    module,
                    declaration,
                    public: declaration.public,
                    hidden: declaration.hidden,
                    meaning: Meaning::Unchecked,
                };
                let id = match declaration.overrides.then(|| self.overridden(&item)).flatten() {
                    Some(id) => {
                        // Unless it says otherwise, it is as visible as what it replaces.
                        let DeclaredItem { public, hidden, .. } =
                            *if item.public { &item } else { &self.items[id] };
                        self.items[id] = DeclaredItem { public, hidden, ..item };
                        id
                    }
                    None => {
                        self.items.push(item);
                        self.items.len() - 1
                    }
                };
                if is_named(declaration) {
                    self.introduce(module, &declaration.name, Entity::DeclaredItem(id));
                }
                for member in members(declaration) {
                    self.introduce(module, member, Entity::Member(id));
                }
            }
        }
    }

    fn introduce(&mut self, module: usize, name: &'a Name, entity: Entity) {
        let (Entity::DeclaredItem(first) | Entity::Member(first)) =
            match self.scopes[module].get(name.text.as_str()) {
                Some(first) => *first,
                None => {
                    self.scopes[module].insert(&name.text, entity);
                    return;
                }
            };
        let error = Diagnostic::error(format!("`{}` is declared twice", name.text)).at(name.span);
        let first = self.items[first].declaration.name.span;
        self.report(error.label(first, "the first declaration").hint("rename one of them"));
    }

    fn overridden(&mut self, item: &DeclaredItem<'a>) -> Option<ItemId> {
        let (name, kind) = (&item.declaration.name, &item.declaration.kind);
        let bases = self.bases(item.module);
        let is_peer = |other: &DeclaredItem<'_>| {
            let alike = is_named(other.declaration) && is_named(item.declaration)
                || std::mem::discriminant(&other.declaration.kind) == std::mem::discriminant(kind);
            alike && bases.contains(&other.module)
        };
        let found = self
            .items
            .iter()
            .rposition(|other| is_peer(other) && other.declaration.name.text == name.text);
        if found.is_none() && !self.modules.incomplete {
            let names = self
                .items
                .iter()
                .filter(|other| is_peer(other))
                .map(|other| other.declaration.name.text.as_str());
            let error =
                Diagnostic::error(format!("no used module has a `{}` to override", name.text));
            self.report(error.at(name.span).suggest(&name.text, names));
        }
        found
    }

    /// The modules that `module` uses, directly or not, nearest first.
    fn bases(&self, module: usize) -> Vec<usize> {
        let mut bases = vec![module];
        let mut next = 0;
        while let Some(&base) = bases.get(next) {
            for used in &self.modules.list[base].uses {
                if !bases.contains(used) {
                    bases.push(*used);
                }
            }
            next += 1;
        }
        bases.split_off(1)
    }

    fn is_shared(&self, entity: Entity) -> bool {
        match entity {
            Entity::Member(_) => true,
            Entity::DeclaredItem(id) => {
                self.items[id].public
                    || matches!(self.items[id].declaration.kind, Kind::Enum(_) | Kind::Type(_))
            }
        }
    }

    fn used_modules(&self) -> Vec<usize> {
        match self.frame.sees_private {
            true => self.bases(self.frame.module),
            false => self.modules.list[self.frame.module].uses.clone(),
        }
    }

    /// What `name` means here: the module's own declaration, else that of a module it uses.
    pub(super) fn lookup(&mut self, name: &str, span: Span) -> Option<Entity> {
        if let Some(entity) = self.scopes[self.frame.module].get(name) {
            return Some(*entity);
        }
        let offers = |module: usize| Some((module, *self.scopes[module].get(name)?));
        let mut offered: Vec<(usize, Entity)> =
            self.used_modules().into_iter().filter_map(offers).collect();
        offered.retain(|(_, entity)| self.frame.sees_private || self.is_shared(*entity));
        let (module, entity) = *offered.first()?;
        if let Some((other, _)) =
            offered.iter().find(|(_, other)| *other != entity && !self.frame.sees_private)
        {
            let [a, b] = [module, *other].map(|module| &self.modules.list[module].syntax.name.text);
            let error = Diagnostic::error(format!("both `{a}` and `{b}` declare `{name}`"));
            self.report(error.at(span).hint("rename one of them"));
        }
        Some(entity)
    }

    /// Explains why `name` means nothing here. `what` is the kind of thing that was wanted.
    pub(super) fn report_undeclared(&mut self, what: &str, name: &str, span: Span) {
        self.frame.failed = true;
        let modules = &self.modules.list;
        let was_skipped = |module: &crate::modules::Module| {
            module.uses.len() < module.syntax.uses.len()
                || module.syntax.skipped.iter().any(|word| word == name || word.is_empty())
        };
        if modules.iter().any(was_skipped) {
            return;
        }
        let used = self.used_modules();
        let owner =
            (0..modules.len()).find_map(|module| Some((module, *self.scopes[module].get(name)?)));
        let error = match owner {
            Some((module, Entity::DeclaredItem(id))) if used.contains(&module) => {
                Diagnostic::error(format!(
                    "`{name}` is private to the module `{}`",
                    modules[module].syntax.name.text
                ))
                .at(span)
                .label(self.items[id].declaration.name.span, "declared here")
                .hint("write `public` in front of its declaration to use it from outside")
            }
            _ => {
                let locals =
                    self.frame.in_scope.iter().map(|variable| &*self.frame.variables[*variable].0);
                let shared = used.iter().flat_map(|module| &self.scopes[*module]);
                let shared =
                    shared.filter(|(_, entity)| self.is_shared(**entity)).map(|(name, _)| *name);
                let known = locals
                    .chain(self.scopes[self.frame.module].keys().copied())
                    .chain(shared)
                    .chain(super::builtins::NAMES.iter().copied())
                    .chain(self.game.iter().flat_map(|game| game.names()));
                let error = Diagnostic::error(format!("there is no {what} called `{name}`"))
                    .at(span)
                    .suggest(name, known);
                let owner = owner.map(|(module, _)| modules[module].syntax.name.text.as_str());
                match owner.or_else(|| crate::modules::standard_with(name)) {
                    Some(module) => {
                        error.hint(format!("the module `{module}` has one: add `use {module}`"))
                    }
                    None if let Some(hint) = super::builtins::instead_of(name) => error.hint(hint),
                    None if error.hints.is_empty() => {
                        error.hint("check the spelling, or declare it")
                    }
                    None => error,
                }
            }
        };
        self.report(error);
    }

    pub(super) fn origin(&self, id: ItemId) -> Origin<'a> {
        let DeclaredItem { module, declaration, .. } = self.items[id];
        let sees_private = declaration.overrides
            || self.modules.list[module].tests
            || matches!(declaration.kind, Kind::Scenario { .. });
        Origin { name: &declaration.name.text, span: declaration.name.span, module, sees_private }
    }

    /// The declarations that `select` accepts, those of used modules first.
    pub(super) fn select<T>(
        &self,
        select: impl Fn(&'a Declaration) -> Option<T>,
    ) -> Vec<(ItemId, T)> {
        self.items
            .iter()
            .enumerate()
            .filter_map(|(id, item)| Some((id, select(item.declaration)?)))
            .collect()
    }

    /// The declaration that `select` accepts, of which a game has at most one.
    pub(super) fn single<T>(
        &mut self,
        what: &str,
        select: impl Fn(&'a Declaration) -> Option<T>,
    ) -> Option<(ItemId, T)> {
        let mut found = self.select(select).into_iter();
        let first = found.next()?;
        if let Some((second, _)) = found.next() {
            let hint = match self.items[second].declaration.kind {
                Kind::Stored { controlled: true, .. } => {
                    "a move of several parts is a record, as in `Seat -> (bid : 0..9, bluff : Bool)`"
                }
                _ => {
                    "remove one, or write `override` in front of one that replaces a used module's"
                }
            };
            let error = Diagnostic::error(format!("a game has only one {what}"))
                .at(self.origin(second).span)
                .label(self.origin(first.0).span, "the first one")
                .hint(hint);
            self.report(error);
        }
        Some(first)
    }

    /// Reports that the game lacks something, unless it may be in text that could not be read.
    pub(super) fn report_missing(&mut self, what: &str, example: &str) {
        self.frame.failed = true;
        if !self.modules.incomplete && self.errors.len() < crate::MAX_ERRORS {
            let error = Diagnostic::error(format!("the rules do not say {what}"))
                .at(self.main_origin("").span);
            let error = error.hint(format!("add a line such as `{example}`"));
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
    }
}
