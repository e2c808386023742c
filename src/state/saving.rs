//! Saving files, and the questions that come before a save or before unsaved changes are lost.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::Command;
use super::file_command::{FileCommand, Purpose, Question, Saved, Saving};
use super::job::Job;
use super::project::Project;
use super::request::{Request, Ticket};
use super::tab::Tab;
use super::workspace::State;
use crate::analysis::system::Query;
use crate::read::{Source, file_name};
use crate::trace::thread::Subset;
use crate::trace::{AnyTrace, Span};

impl State {
    /// Puts `command` off until the user has decided on the changes of a tab. Says whether there
    /// were any.
    pub(super) fn asks_first(&mut self, tab: usize, command: &Command) -> bool {
        let is_unsaved = self.tabs.get(tab).is_some_and(|tab| tab.is_unsaved());
        if is_unsaved {
            self.active = tab;
            self.question = Some(Question::SaveChanges);
            self.put_off = Some(Box::new(command.clone()));
        }
        is_unsaved
    }

    pub(super) fn apply_to_files(&mut self, command: FileCommand) -> Option<Job> {
        match command {
            FileCommand::SaveProject => match self.tab()?.project.path.clone() {
                Some(path) => return self.save(Purpose::Project, path, false),
                None => return self.apply_to_files(FileCommand::AskForPath(Purpose::Project)),
            },
            FileCommand::AskForPath(purpose) => {
                self.browse_ended_empty = false;
                self.question = Some(
                    self.obstacle(purpose)
                        .map_or(Question::Path(purpose), |it| {
                            Question::Failed(it.to_owned())
                        }),
                );
            }
            FileCommand::Browse(purpose) => {
                return Some(Job::Browse(super::job::Browsing::For(purpose)));
            }
            FileCommand::UsePath(Purpose::Locate, path) => {
                self.question = None;
                return self.load(Request::Relocated(self.tab()?.orphan.clone()?, path));
            }
            FileCommand::UsePath(Purpose::Compare, path) => {
                let baseline = self.tab()?.source.as_ref()?.path();
                return self.apply(Command::Open(Request::Compare(vec![baseline, path])));
            }
            FileCommand::UsePath(purpose, path) => return self.save(purpose, path, false),
            FileCommand::ReplaceNewer(path) => return self.save(Purpose::Project, path, true),
            FileCommand::DiscardChanges => {
                let command = *self.put_off.take()?;
                let tab = self.tabs.get_mut(self.active)?;
                tab.project = Project::new(tab.content.as_ref()?);
                self.question = None;
                // Quitting can still be cancelled for another tab, and this one has lost its
                // project.
                if matches!(command, Command::Quit) {
                    self.apply(Command::CloseTab(self.active));
                }
                return self.apply(command);
            }
            FileCommand::Cancel => {
                self.question = None;
                self.put_off = None;
            }
            FileCommand::Saved(ticket, saved) => return self.finish_saving(ticket, saved),
        }
        None
    }

    fn obstacle(&self, purpose: Purpose) -> Option<&'static str> {
        match purpose {
            Purpose::Project | Purpose::Selection | Purpose::Compare
                if self.tab()?.source.is_none() =>
            {
                Some(
                    "The demo has no file to refer to. `wavelens generate` writes a synthetic trace that has one.",
                )
            }
            Purpose::Project | Purpose::Compare if self.tab()?.source.as_ref()?.is_piped() => {
                Some("This trace came through a pipe, so it has no file to refer to.")
            }
            Purpose::Selection
                if self
                    .system()
                    .is_none_or(|document| document.range.span().is_none()) =>
            {
                Some(
                    "Mark a time range first: Shift+drag over the timeline, or press R for what is in view.",
                )
            }
            _ => None,
        }
    }

    fn save(&mut self, purpose: Purpose, path: PathBuf, may_replace_newer: bool) -> Option<Job> {
        self.question = None;
        let tab = self.tab()?;
        let content = self.content()?;
        if let Some(Err(refusal)) = tab.source.as_ref().map(|source| source.spares(&path)) {
            self.question = Some(Question::Failed(refusal));
            self.put_off = None;
            return None;
        }
        let what = match (purpose, content.system()) {
            (Purpose::Selection, Some(document)) => {
                Saving::Selection(Arc::clone(&document.system), document.range.span()?)
            }
            (Purpose::Export(target), system) => {
                let range =
                    system.map_or(content.thread().map(|it| it.range), |it| it.range.span());
                Saving::Export(content.trace(), target, range.unwrap_or(Span::ALL))
            }
            (Purpose::Report, system) => {
                let span = system.and_then(|it| it.range.span()).unwrap_or(Span::ALL);
                let subset = content.thread().map_or(
                    Subset {
                        span,
                        ..Subset::ALL
                    },
                    |it| it.subset(),
                );
                let counted = system.map_or(content.trace(), |it| {
                    AnyTrace::System(Arc::clone(&it.counted))
                });
                let title = match system.filter(|it| !it.choices.is_empty()) {
                    Some(document) => {
                        format!(
                            "{} · {}",
                            tab.title,
                            document.system.name_of_choice(document.choice)
                        )
                    }
                    None => tab.title.clone(),
                };
                Saving::Report(counted, subset, title)
            }
            (Purpose::Table(subject), Some(document)) => {
                let query = Query {
                    limit: usize::MAX,
                    ..document.query(subject).ok()?
                };
                let columns = document.options.tables[subject as usize].shown_columns(&query);
                Saving::Table(Arc::clone(&document.counted), Box::new(query), columns)
            }
            _ => tab.project_to_save(may_replace_newer)?,
        };
        let ticket = tab.ticket;
        self.saves_running += 1;
        self.message = Some(format!("Saving {}…", file_name(&path)));
        Some(Job::Save { ticket, path, what })
    }

    fn finish_saving(&mut self, ticket: Ticket, Saved { path, result }: Saved) -> Option<Job> {
        self.saves_running -= 1;
        self.message = result
            .is_ok()
            .then(|| format!("Saved {}", file_name(&path)));
        let index = self.tabs.iter().position(|tab| tab.ticket == ticket);
        match (result, index) {
            (Err(question), _) => {
                self.put_off
                    .take_if(|_| matches!(question, Question::Failed(_)));
                self.active = index.unwrap_or(self.active);
                self.question = Some(question);
                return None;
            }
            (Ok(Some(snapshot)), Some(index)) => {
                let path = std::path::absolute(&path).unwrap_or(path);
                self.settings.remember(&path);
                self.tabs[index].title = file_name(&path);
                self.tabs[index].project.mark_saved(path, snapshot);
                self.tabs[index].project.unread_settings = 0;
            }
            _ => {}
        }
        self.put_off
            .take_if(|_| self.question.is_none())
            .and_then(|command| self.apply(*command))
    }
}

impl Tab {
    pub fn project_to_save(&self, may_replace_newer: bool) -> Option<Saving> {
        let content = self.content.as_ref()?;
        Some(Saving::Project {
            json: self.project.to_json(content),
            snapshot: self.project.snapshot(content),
            traces: self
                .source
                .as_ref()?
                .sides()
                .iter()
                .map(Source::path)
                .collect(),
            may_replace_newer,
        })
    }
}
