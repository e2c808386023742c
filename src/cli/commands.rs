//! What each command does.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde::Serialize;

use super::args::{Args, Command, Destination, ExportFormat, Input};
use super::input::{request_of, with_progress};
use super::kinds::{generate, span_or_all};
use super::output::Format;
use super::remarks::say;
use super::{Failure, answers, pictures};
use crate::analysis::RangeSpec;
use crate::app::{WindowError, run_window};
use crate::read::remote::Address;
use crate::read::{Preference, Source, is_pipe, recognise_files};
use crate::state::Request;
use crate::table::Unit;
use crate::text::format;
use crate::trace::cache::Cache;
use crate::write::export::Target;
use crate::write::parquet::write_data_set;

pub fn run(
    Args {
        paths,
        compare,
        format,
        command,
    }: Args,
) -> Result<(), Failure> {
    let cache = Cache::of_user()?;
    let text = match command {
        None if compare && paths.len() < 2 => {
            return Err("--compare takes two paths or more.".to_owned().into());
        }
        None => return window(&paths, compare, format, cache),
        Some(_) if !paths.is_empty() => {
            return Err("A command comes first, as in `wavelens info PATH`."
                .to_owned()
                .into());
        }
        Some(Command::Demo) => return window(&["demo".into()], false, format, cache),
        Some(Command::Info(input)) => {
            input.refuse_run("info")?;
            info(&input, input.request(input.either())?, format, &cache)?
        }
        Some(Command::Report(options)) => answers::report(&options, format, &cache)?,
        Some(Command::Diff(options)) => {
            let (text, verdict) = answers::diff(&options, format, &cache)?;
            // A closed pipe must not hide the verdict.
            return verdict.and(print(&text));
        }
        Some(Command::Sql { input, query }) => answers::sql(&input, &query, format, &cache)?,
        Some(Command::OfKind(command)) => command.run(format, &cache)?,
        Some(Command::Counters(input)) => input.ask_any(input.either(), &cache, |opened| {
            Ok(format.records(&opened.commands().counters())?)
        })?,
        Some(Command::Export {
            input,
            to,
            rank,
            range,
            destination,
        }) => {
            return match to {
                ExportFormat::Parquet if range.is_some() => Err(
                    "Parquet takes the whole trace. Filter by time in what reads it."
                        .to_owned()
                        .into(),
                ),
                ExportFormat::Parquet => export_parquet(&input, rank, &destination, &cache),
                ExportFormat::Trace(_) if rank.is_some() => {
                    Err("--rank is for Parquet.".to_owned().into())
                }
                ExportFormat::Trace(target) => export(&input, target, range, &destination, &cache),
            };
        }
        Some(Command::Render(render)) => return pictures::render(&render, cache),
        Some(Command::Bench(bench)) => {
            let units = [("width", Unit::Id), ("height", Unit::Id)];
            format.object_with_units(&super::bench::run(&bench, cache)?, &units)?
        }
        Some(Command::Generate {
            out,
            tokens,
            events,
            raw,
            seed,
        }) => return generate(&out, tokens, events, raw, seed),
        Some(Command::Cache { clear }) => format.object(&cache_report(&cache, clear)?)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "wavelens", &mut script);
            script
        }
        Some(Command::Serve { request }) => return super::serve::serve(request.as_deref(), &cache),
        Some(Command::Manual { folder: None }) => {
            super::reference::markdown(Args::command()).into_bytes()
        }
        Some(Command::Manual {
            folder: Some(folder),
        }) => {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Args::command(), &folder));
            return written.map_err(|cause| Failure::of_writing(&folder, &cause));
        }
    };
    print(&text)
}

fn print(text: &[u8]) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    out.write_all(text)?;
    Ok(out.flush()?)
}

fn info(
    input: &Input,
    request: Request,
    format: Format,
    cache: &Cache,
) -> Result<Vec<u8>, Failure> {
    input.ask_of(request, cache, |opened| {
        Ok(opened.commands().info(format)?)
    })
}

fn export(
    input: &Input,
    target: Target,
    range: Option<RangeSpec>,
    destination: &Destination,
    cache: &Cache,
) -> Result<(), Failure> {
    let output = &destination.output();
    input.ask_any(Preference::default(), cache, |opened| {
        input.refuse_to_overwrite(opened.loaded.source.as_ref(), output)?;
        let span = span_or_all(&opened.trace, range)?;
        opened
            .commands()
            .export(target, span, output)
            .map_err(|cause| Failure::of_output(output, cause))
    })
}

fn export_parquet(
    input: &Input,
    rank: Option<u32>,
    destination: &Destination,
    cache: &Cache,
) -> Result<(), Failure> {
    let output = &destination.output();
    input.ask_any(input.either(), cache, |opened| {
        input.refuse_to_overwrite(opened.loaded.source.as_ref(), output)?;
        let partitions = opened.commands().partitions();
        let rank = rank.map(i64::from);
        let mut stated = partitions.iter().filter_map(|partition| partition.rank);
        if let Some((given, other)) =
            rank.and_then(|given| Some((given, stated.find(|&own| own != given)?)))
        {
            return Err(
                format!("--rank is {given}, but the trace says that it has rank {other}.").into(),
            );
        }
        let origin = opened
            .loaded
            .source
            .as_ref()
            .map_or_else(|| opened.request.title().into(), Source::path);
        with_progress(|progress| {
            write_data_set(&partitions, &origin, rank.unwrap_or(0), output, progress)
        })
        .map_err(|cause| Failure::of_output(output, cause))
    })
}

fn window(paths: &[PathBuf], compares: bool, format: Format, cache: Cache) -> Result<(), Failure> {
    // A mistyped command would otherwise open a window, and hang the script that ran it.
    if let Some(missing) = paths
        .iter()
        .find(|path| request_of(path) != Request::Demo && !may_open(path))
    {
        return Err(format!(
            "{} does not exist, and is no command. `wavelens --help` lists those.",
            missing.display()
        )
        .into());
    }
    let mut requests = Vec::new();
    for path in paths {
        // A pipe can be read only once, and a window that fails to open must not have used it up.
        requests.push(if is_pipe(path) {
            Input::of(path).request(Preference::default())?
        } else {
            request_of(path)
        });
    }
    let tabs = if compares {
        vec![comparison_of(paths, &requests)?]
    } else {
        with_all_demos(&requests)
    };
    match run_window(tabs, cache.clone()) {
        Err(WindowError::NoDisplay) => {
            for (path, request) in paths.iter().zip(requests) {
                print(&info(&Input::of(path), request, format, &cache)?)?;
            }
            let example = paths
                .first()
                .map_or("PATH".into(), |path| path.to_string_lossy());
            let advice = format!(
                "{} For a picture, run `wavelens render {example} -o trace.png`.",
                WindowError::NoDisplay
            );
            if paths.is_empty() {
                return Err(format!("{advice} `wavelens --help` lists the other commands.").into());
            }
            say("note", advice);
            Ok(())
        }
        outcome => Ok(outcome?),
    }
}

/// A path may lead into an archive.
fn may_open(path: &Path) -> bool {
    path.exists()
        || is_pipe(path)
        || Address::of(path).is_some()
        || path.ancestors().any(Path::is_file)
}

fn with_all_demos(requests: &[Request]) -> Vec<Request> {
    let mut tabs = Vec::new();
    for request in requests {
        if *request == Request::Demo {
            tabs.extend([Request::ProfileDemo, Request::TrainingDemo]);
        }
        tabs.push(request.clone());
    }
    tabs
}

/// `requests` hold the pipes among `paths`, which have been read already.
fn comparison_of(paths: &[PathBuf], requests: &[Request]) -> Result<Request, Failure> {
    if !requests
        .iter()
        .any(|request| matches!(request, Request::Source(_)))
    {
        return Ok(Request::Compare(paths.into()));
    }
    let side = |(path, request): (&PathBuf, &Request)| match request {
        Request::Source(source) => Ok(source.clone()),
        _ => with_progress(|progress| recognise_files(path, Preference::default(), progress)),
    };
    let sides = paths
        .iter()
        .zip(requests)
        .map(side)
        .collect::<Result<_, _>>()?;
    Ok(Request::Source(Source::compared(sides)?))
}

#[derive(Serialize)]
struct CacheReport {
    path: String,
    stores: usize,
    bytes: u64,
    limit_bytes: u64,
}

fn cache_report(cache: &Cache, clear: bool) -> Result<CacheReport, Failure> {
    let total = || {
        cache
            .stores()
            .into_iter()
            .chain(cache.abandoned())
            .map(|store| store.bytes)
            .sum::<u64>()
    };
    if clear {
        let before = total();
        cache.clear().map_err(|cause| {
            format!("{} could not be cleared: {cause}.", cache.folder.display())
        })?;
        say("note", format!("Freed {}.", format::bytes(before)));
    }
    let path = cache.folder.to_string_lossy().into_owned();
    Ok(CacheReport {
        path,
        stores: cache.stores().len(),
        bytes: total(),
        limit_bytes: cache.limit_bytes,
    })
}
