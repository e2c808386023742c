//! Asking for paths, saving files, and asking before unsaved changes are lost.

use std::path::PathBuf;

use super::command::Command;
use super::file_command::{FileCommand, Question, Saved, Saving};
use super::job::{Browsing, Job};
use super::project::Project;
use super::purpose::Purpose;
use super::request::{Request, Ticket};
use super::tab::Tab;
use super::workspace::State;
use crate::read::{Source, file_name};

impl State {
    /// Puts `command` off until the user has decided on the changes of a tab. Says whether there
    /// were any.
    pub(super) fn put_off_if_unsaved(&mut self, tab: usize, command: &Command) -> bool {
        let is_unsaved = self.tabs.get(tab).is_some_and(|tab| tab.is_unsaved());
        if is_unsaved {
            self.active = tab;
            self.question = Some(Question::SaveChanges);
            self.waiting_command = Some(Box::new(command.clone()));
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
            FileCommand::SaveTable(table) => {
                self.table_to_save = Some(table);
                return self.apply_to_files(FileCommand::AskForPath(Purpose::Table));
            }
            FileCommand::Browse(purpose) => {
                return Some(Job::Browse(Browsing::For(purpose)));
            }
            FileCommand::UsePath(Purpose::Locate, path) => {
                self.question = None;
                return self.load(Request::Relocated(
                    self.tab()?.project_without_trace.clone()?,
                    path,
                ));
            }
            FileCommand::UsePath(Purpose::Compare, path) => {
                let baseline = self.tab()?.source.as_ref()?.path();
                return self.apply(Command::Open(Request::Compare(vec![baseline, path])));
            }
            FileCommand::UsePath(purpose, path) => return self.save(purpose, path, false),
            FileCommand::ReplaceNewer(path) => return self.save(Purpose::Project, path, true),
            FileCommand::DiscardChanges => {
                let command = *self.waiting_command.take()?;
                let tab = self.tabs.get_mut(self.active)?;
                tab.project = Project::new(tab.document.as_deref()?);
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
                self.table_to_save = None;
                self.waiting_command = None;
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
            Purpose::Project | Purpose::Compare if !self.tab()?.source.as_ref()?.is_local() => {
                Some(
                    "This trace came through a pipe or from another host, so it has no file here to refer to.",
                )
            }
            Purpose::Selection if matches!(self.tab()?.source, Some(Source::Remote(_))) => Some(
                "This trace lies on another host. `wavelens trim` fetches its files, and Export needs none.",
            ),
            Purpose::Selection => self.document()?.writer(purpose, "").err(),
            _ => None,
        }
    }

    fn save(&mut self, purpose: Purpose, path: PathBuf, may_replace_newer: bool) -> Option<Job> {
        self.question = None;
        let table = self.table_to_save.take();
        let tab = self.tab()?;
        let document = self.document()?;
        let allowed = tab
            .source
            .as_ref()
            .map_or(Ok(()), |source| source.refuse_to_overwrite(&path));
        let what = match purpose {
            Purpose::Project => Ok(tab.project_to_save(may_replace_newer)?),
            Purpose::Table => Ok(Saving::File(table?.writer)),
            _ => document
                .writer(purpose, &tab.title)
                .map(Saving::File)
                .map_err(str::to_owned),
        };
        let what = match allowed.and(what) {
            Ok(what) => what,
            Err(refusal) => {
                self.question = Some(Question::Failed(refusal));
                self.waiting_command = None;
                return None;
            }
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
                if matches!(question, Question::Failed(_)) {
                    self.waiting_command = None;
                }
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
        self.waiting_command
            .take_if(|_| self.question.is_none())
            .and_then(|command| self.apply(*command))
    }
}

impl Tab {
    pub fn project_to_save(&self, may_replace_newer: bool) -> Option<Saving> {
        let document = self.document.as_deref()?;
        Some(Saving::Project {
            json: self.project.to_json(document),
            snapshot: self.project.snapshot(document),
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
