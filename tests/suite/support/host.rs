//! A real `sshd` on the loopback address, which the name `cluster` leads to.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::fixture::{Fixture, Ran};

pub struct Host<'a> {
    fixture: &'a Fixture,
    folder: PathBuf,
    server: Child,
    /// What the host's wavelens is called.
    pub program: String,
}

impl<'a> Host<'a> {
    pub fn start(fixture: &'a Fixture) -> Self {
        let folder = fixture.path("host");
        fs::create_dir_all(folder.join("bin")).unwrap();
        for key in ["host_key", "user_key"] {
            let mut command = Command::new("ssh-keygen");
            command
                .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                .arg(folder.join(key));
            assert!(command.status().unwrap().success());
        }
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let at = folder.display();
        let server_settings = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host_key\nAuthorizedKeysFile {at}/user_key.pub\nPidFile none\nStrictModes no\n\
             UsePAM no\nPasswordAuthentication no\nSetEnv WAVELENS_CACHE_DIR={at}/cache\n"
        );
        let user_settings = format!(
            "Host cluster\nHostName 127.0.0.1\nPort {port}\nIdentityFile {at}/user_key\nIdentitiesOnly yes\nBatchMode yes\n\
             StrictHostKeyChecking no\nUserKnownHostsFile {at}/known_hosts\nLogLevel error\n"
        );
        // It counts what comes back. While `cuts` has lines, each breaks a link after so many bytes.
        let ssh = format!(
            r#"#!/bin/sh
cut=$(head -n 1 {at}/cuts) && sed -i 1d {at}/cuts
if [ -n "$cut" ]; then
    /usr/bin/ssh -F {at}/ssh_config "$@" | head -c "$cut" | tee -a {at}/received
    exit 255
fi
/usr/bin/ssh -F {at}/ssh_config "$@" >{at}/latest
status=$?
tee -a {at}/received <{at}/latest
exit $status
"#
        );
        for (name, text) in [
            ("sshd_config", server_settings),
            ("ssh_config", user_settings),
            ("bin/ssh", ssh),
            ("cuts", String::new()),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        fs::set_permissions(folder.join("bin/ssh"), fs::Permissions::from_mode(0o700)).unwrap();
        // Run by root, it needs this folder. Others can neither make it, nor need it.
        let _ = fs::create_dir_all("/run/sshd");
        let mut command = Command::new("/usr/sbin/sshd");
        command
            .args(["-D", "-e", "-f"])
            .arg(folder.join("sshd_config"))
            .stderr(Stdio::null());
        let host = Self {
            fixture,
            folder,
            server: command.spawn().unwrap(),
            program: env!("CARGO_BIN_EXE_wavelens").to_owned(),
        };
        let is_up = (0..500).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
        });
        assert!(is_up, "sshd did not start");
        host
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.run_here(self.fixture.command().args(arguments))
    }

    /// As a user would type it.
    pub fn run_in_shell(&self, line: &str) -> Ran {
        self.run_here(self.fixture.command_of("sh").args(["-c", line]))
    }

    fn run_here(&self, command: &mut Command) -> Ran {
        let path = format!(
            "{}/bin:{}:{}",
            self.folder.display(),
            Path::new(env!("CARGO_BIN_EXE_wavelens"))
                .parent()
                .unwrap()
                .display(),
            std::env::var("PATH").unwrap()
        );
        command
            .env("PATH", path)
            .env("WAVELENS_ON_HOST", &self.program);
        command.output().unwrap().into()
    }

    /// 0 breaks a link at once.
    pub fn cut_links_after(&self, bytes: &[usize]) {
        let lines = bytes.iter().map(|&bytes| format!("{bytes}\n"));
        fs::write(self.folder.join("cuts"), String::from_iter(lines)).unwrap();
    }

    /// Since the last call.
    pub fn take_received(&self) -> Vec<u8> {
        let received = fs::read(self.folder.join("received")).unwrap();
        fs::write(self.folder.join("received"), "").unwrap();
        received
    }

    pub fn stop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}
