//! `import`, of the submission's own files and nothing else.

use std::rc::Rc;

use agon_core::listed;
use rhai::{Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use super::host::{self, RhaiResult};
use super::meter;
use crate::BotLanguage;
use crate::submission::locate;

/// Operations for each name that a module brings along. Its importer indexes them all.
const PER_NAME: u64 = 8;

/// One bot's modules, by the number of their file. Each runs once in a match.
#[derive(Default)]
pub struct ImportedModules(Vec<ImportState>);

#[derive(Clone, Default)]
enum ImportState {
    #[default]
    Unused,
    Running,
    Done(Rc<Module>),
}

impl ImportedModules {
    fn replace(&mut self, file: usize, import: ImportState) -> ImportState {
        self.0.resize(self.0.len().max(file + 1), ImportState::Unused);
        std::mem::replace(&mut self.0[file], import)
    }
}

pub struct OwnFiles;

impl ModuleResolver for OwnFiles {
    fn resolve(
        &self,
        engine: &Engine,
        _: Option<&str>,
        path: &str,
        position: Position,
    ) -> RhaiResult<Rc<Module>> {
        let script = host::with(|host| host.script.clone());
        let replace = |file, import| host::with(|host| host.modules.replace(file, import));
        let fail = |why: String| host::error(&why, position);
        let pay =
            |operations| meter::pay(operations).map_err(|limit| host::limit_error(limit, position));
        pay((script.files.len() + path.len()) as u64)?;
        let own = script.files.iter().map(|file| &*file.path);
        let ending = if BotLanguage::of(path) == Some(BotLanguage::Rhai) { "" } else { ".rhai" };
        let (importer, wanted) = (&script.file_at(position).path, format!("{path}{ending}"));
        let Some(file) = locate(own.clone(), importer, &wanted) else {
            let own = listed(own, 12);
            return Err(fail(format!(
                "cannot import \"{path:.100}\": a bot imports only its own files, here {own}"
            )));
        };
        let module = match replace(file, ImportState::Running) {
            ImportState::Running => {
                return Err(fail(format!("\"{path}\" imports itself, in a circle")));
            }
            ImportState::Done(module) => Ok(module),
            ImportState::Unused => match &script.files[file].ast {
                Ok(ast) => Module::eval_ast_as_new(Scope::new(), ast, engine).map(Rc::new),
                Err(error) => {
                    let error = EvalAltResult::ErrorInModule(
                        String::new(),
                        host::error(&error.message, error.position),
                        position,
                    );
                    Err(error.into())
                }
            },
        };
        replace(
            file,
            module.as_ref().map_or(ImportState::Unused, |module| ImportState::Done(module.clone())),
        );
        let module = module?;
        pay(names(&module) * PER_NAME)?;
        Ok(module)
    }
}

fn names(module: &Module) -> u64 {
    let (variables, functions, _) = module.count();
    let imported: u64 = module.iter_sub_modules().map(|(_, inner)| names(inner)).sum();
    1 + (variables + functions) as u64 + imported
}
