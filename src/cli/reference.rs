//! The reference of all commands, as a page of the manual.

use clap::{Arg, Command};

const INTRODUCTION: &str = "\
# Commands

`wavelens manual` prints this page. [Results](results.md) has the keys of what the commands print.

`wavelens [--compare] [PATH]...` opens the window. Without a display, it prints what `info` does.

Most commands take these:

";

pub fn markdown(mut program: Command) -> String {
    program.build();
    let is_listed = |command: &&Command| !command.is_hide_set() && command.get_name() != "help";
    let commands = Vec::from_iter(program.get_subcommands().filter(is_listed));
    let mut rows = Vec::new();
    for command in &commands {
        rows.extend(arguments_of(command).map(row));
    }
    let mut shared = Vec::new();
    for line in &rows {
        let uses = rows.iter().filter(|other| *other == line).count();
        if 2 * uses > commands.len() && !shared.contains(line) {
            shared.push(line.clone());
        }
    }
    let sections = commands.iter().map(|command| section(command, &shared));
    INTRODUCTION.to_owned() + &shared.concat() + &String::from_iter(sections)
}

/// `shared` are the rows that the page has already.
fn section(command: &Command, shared: &[String]) -> String {
    let name = command.get_name();
    let about = command.get_about().cloned().unwrap_or_default();
    let mut needed = String::new();
    let mut rows = String::new();
    for argument in arguments_of(command) {
        if argument.is_required_set() {
            needed += &format!(" {}", spelling(argument));
        } else if argument.is_positional() {
            needed += &format!(" [{}]", spelling(argument));
        }
        let line = row(argument);
        if !shared.contains(&line) {
            rows += &line;
        }
    }
    let gap = if rows.is_empty() { "" } else { "\n" };
    format!("\n## {name}\n\n`wavelens {name}{needed}`\n\n{about}.\n{gap}{rows}")
}

fn arguments_of(command: &Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|argument| argument.get_id() != "help")
}

fn value_name(argument: &Arg) -> Option<String> {
    let stated = argument
        .get_value_names()
        .and_then(<[_]>::first)
        .map(ToString::to_string);
    argument
        .get_action()
        .takes_values()
        .then(|| stated.unwrap_or_else(|| argument.get_id().as_str().to_uppercase()))
}

fn flag(argument: &Arg) -> Option<String> {
    let long = argument.get_long()?;
    Some(
        argument
            .get_short()
            .map_or(format!("--{long}"), |short| format!("-{short}|--{long}")),
    )
}

fn spelling(argument: &Arg) -> String {
    Vec::from_iter(flag(argument).into_iter().chain(value_name(argument))).join(" ")
}

fn row(argument: &Arg) -> String {
    let name = spelling(argument);
    let mut sentences = Vec::from_iter(argument.get_help().map(ToString::to_string));
    if argument.get_action().takes_values() {
        let values = Vec::from_iter(
            argument
                .get_possible_values()
                .iter()
                .map(|value| format!("`{}`", value.get_name())),
        );
        sentences.extend((!values.is_empty()).then(|| format!("One of {}", values.join(", "))));
        sentences.extend(
            argument
                .get_default_values()
                .first()
                .map(|value| format!("Default: `{}`", value.display())),
        );
    }
    format!("- `{name}`: {}.\n", sentences.join(". "))
}
