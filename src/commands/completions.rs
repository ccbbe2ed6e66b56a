use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

/// Print the script that lets a shell complete agon's commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(agon completions bash)
  agon completions fish > ~/.config/fish/completions/agon.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "agon", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
