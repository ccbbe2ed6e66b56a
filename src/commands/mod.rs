//! One module per command, each with its `Args` and a `run`.

macro_rules! commands {
    ($($module:ident => $variant:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Command::$variant(args) => $module::run(*args),)*
                }
            }
        }
    };
}

mod compare;
mod describe;
mod merge;
mod play;
mod replay;
mod rerun;
mod resume;
mod tournament;
mod watch;

// In the order of `agon --help`.
commands! {
    play => Play,
    watch => Watch,
    replay => Replay,
    rerun => Rerun,
    resume => Resume,
    tournament => Tournament,
    merge => Merge,
    compare => Compare,
    describe => Describe,
}
