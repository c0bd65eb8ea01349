"""Frame lines to a real mosquitto on loopback, read back by mosquitto_sub."""

import json
import os
import re
import signal
import socket
from contextlib import ExitStack, contextmanager

import jinja2
import pytest
import yaml

QUICK = ["--sections=objects", "--size=320", "--threads=1"]


class Broker(ExitStack):
    """Lets in oasis, whose password is hunter2. `settings` are those of a second listener."""

    def __init__(self, shell, folder):
        super().__init__()
        self.shell, self.folder = shell, folder
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            self.port, self.second_port = a.getsockname()[1], b.getsockname()[1]
        self.uri = f"mqtt://oasis:hunter2@127.0.0.1:{self.port}"
        shell("mosquitto_passwd", "-c", "-b", folder / "logins", "oasis", "hunter2")

    def start(self, *settings):
        lines = [
            "user root",  # as root, it would become a user who cannot read the test's folder
            "log_dest stderr",
            "persistence true",
            "password_file logins",
            f"listener {self.port} 127.0.0.1",
            f"listener {self.second_port} 127.0.0.1",
            *settings,
        ]
        (self.folder / "conf").write_text("\n".join(lines) + "\n")
        starting = self.shell.start("/usr/sbin/mosquitto", "-c", "conf", cwd=self.folder)
        self.process = self.enter_context(starting)
        await_text(self.process.stderr, " running")

    def client(self, program, *arguments):
        login = ["-h", "127.0.0.1", "-p", str(self.port), "-u", "oasis", "-P", "hunter2"]
        return self.shell.with_arguments(program, *login, *arguments)

    def keep_for_reader(self):
        """From now on the broker keeps every message for read(), even across a restart."""
        self.reader = self.client("mosquitto_sub", "-c", "-i", "reader", "-q", "1", "-t", "#", "-v")
        self.reader("-E")
        self.process.send_signal(signal.SIGUSR1)
        await_text(self.process.stderr, "Saving")
        self.reader("-E")  # answered once the saving is over

    @contextmanager
    def read(self):
        with self.reader.start("-W", "100") as process:
            yield (text.rstrip("\n").split(" ", 1) for text in process.stdout)


def until(messages, payload):
    """The messages up to the first with this payload."""
    seen = []
    for topic, text in messages:
        seen.append((topic, text))
        if text == payload:
            return seen
    pytest.fail(f"no {payload} in {seen}")


def payloads(messages, topic):
    return [text for where, text in messages if where == topic]


def await_text(stream, words):
    said = ""
    for text in stream:
        said += text
        assert "hunter2" not in text
        if words in text:
            return text
    pytest.fail(said)


@pytest.fixture
def broker(shell, tmp_path):
    with Broker(shell, tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def watch(cli):
    return cli.with_arguments("watch", *QUICK, "--source-id=gate")


class Video:
    """A running pipeline that gets a frame whenever the test says."""

    def __init__(self, process, feed):
        self.process, self.feed, self.lines = process, feed, []

    def show(self, count):
        for _ in range(count):
            self.feed.write(bytes(64 * 64))
            self.lines.append(self.process.stdout.readline().rstrip("\n"))
            assert self.lines[-1]


@pytest.fixture
def video(launch, broker, tmp_path):
    @contextmanager
    def start(*properties):
        os.mkfifo(tmp_path / "frames")
        pipeline = (
            f"filesrc location={tmp_path}/frames blocksize=4096 ! "
            "rawvideoparse format=gray8 width=64 height=64 ! "
            "oasisdescribe sections=objects size=320 threads=1 source-id=gate location=- "
            f"mqtt={broker.uri} {' '.join(properties)} ! fakesink"
        )
        with (
            launch.start(*pipeline.split(), GST_DEBUG="oasis:4") as process,
            open(tmp_path / "frames", "wb", buffering=0) as feed,
        ):
            yield Video(process, feed)

    return start


def test_every_line_arrives_under_its_source(watch, broker, portrait_clip):
    broker.start()
    broker.keep_for_reader()
    result = watch(portrait_clip, "--mqtt", broker.uri, "--source-id", "$a/+/#\né")
    assert result.stderr == ""
    with broker.read() as messages:
        seen = until(messages, "offline")
    topic = "oasis/_a_____é"
    assert payloads(seen, topic) == result.stdout.splitlines()
    assert len(result.lines) == 3
    assert payloads(seen, f"{topic}/status") == ["online", "offline"]
    assert payloads(seen, f"{topic}/dropped") == ["0"]


def test_broker_is_killed_midway(video, broker):
    broker.start()
    broker.keep_for_reader()
    with video("mqtt-queue=3") as running:
        running.show(2)
        with broker.read() as messages:
            assert payloads(until(messages, running.lines[1]), "oasis/gate") == running.lines

        broker.reader("-E")  # answered only after the last line's confirmation has gone out
        broker.close()
        await_text(running.process.stderr, "trying again")
        running.show(5)
        await_text(running.process.stderr, "lines dropped so far: 1")

        broker.start()
        with broker.read() as messages:
            seen = until(messages, running.lines[-1])
        assert payloads(seen, "oasis/gate") == running.lines[-3:]
        assert payloads(seen, "oasis/gate/dropped")[-1] == "2"
        await_text(running.process.stderr, "lines dropped so far: 2")


@pytest.mark.slow
def test_unconfirmed_lines_are_sent_again_and_a_frozen_broker_holds_up_nothing(video, broker):
    broker.start()
    broker.keep_for_reader()
    with video() as running:
        with broker.read() as messages:
            until(messages, "online")
        broker.process.send_signal(signal.SIGSTOP)
        running.show(3)
        broker.close()
        broker.start()
        with broker.read() as messages:
            assert payloads(until(messages, running.lines[-1]), "oasis/gate") == running.lines

        broker.reader("-E")  # answered only after the last line's confirmation has gone out
        broker.process.send_signal(signal.SIGSTOP)
        running.show(1)
        running.feed.close()
        await_text(running.process.stderr, "lines dropped so far: 1")
        assert running.process.wait() == 0


def test_status_follows_the_process(video, broker):
    broker.start()
    broker.keep_for_reader()
    with video() as running, broker.read() as messages:
        until(messages, "online")
        # As the will of an earlier connection would.
        broker.client("mosquitto_pub")("-t", "oasis/gate/status", "-r", "-m", "offline")
        until(messages, "offline")
        until(messages, "online")
        running.process.kill()
        until(messages, "offline")


def test_wrong_password_is_named_and_not_shown(watch, broker, portrait_clip):
    broker.start()
    result = watch(portrait_clip, "--mqtt", broker.uri.replace("hunter2", "swordfish"))
    assert len(result.lines) == 3
    assert "not authorised" in result.stderr
    assert "lines dropped so far: 3" in result.stderr
    assert "swordfish" not in result.stdout + result.stderr


def test_tls(watch, broker, shell, samples, tmp_path):
    for name, host in [("broker", "127.0.0.1"), ("client", "127.0.0.2")]:
        request = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
            f"-subj /CN={name} -addext subjectAltName=IP:{host} "
            f"-keyout {name}.key -out {name}.pem"
        )
        shell(*request.split(), cwd=tmp_path)
    (tmp_path / "secret").write_text("hunter2\n")
    secure = watch.with_arguments(
        samples.cat,
        f"--mqtt=mqtts://oasis@127.0.0.1:{broker.second_port}",
        "--mqtt-password-file=secret",
        "--mqtt-cert-file=client.pem",
        "--mqtt-key-file=client.key",
    )
    checks_clients = ["cafile client.pem", "require_certificate true"]

    broker.start("certfile broker.pem", "keyfile broker.key", *checks_clients)
    broker.keep_for_reader()
    assert "verify failed" in secure(cwd=tmp_path).stderr
    by_file = secure("--mqtt-ca-file=broker.pem", cwd=tmp_path)
    by_system = secure(cwd=tmp_path, SSL_CERT_FILE="broker.pem")
    assert by_file.stderr == by_system.stderr == ""
    with broker.read() as messages:
        seen = until(messages, by_system.stdout.strip())
    assert payloads(seen, "oasis/gate") == (by_file.stdout + by_system.stdout).splitlines()

    broker.close()
    broker.start("certfile client.pem", "keyfile client.key", *checks_clients)
    assert "host name" in secure("--mqtt-ca-file=client.pem", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--mqtt {}", "must be mqtt://HOST"),
        ("--mqtt mqtt://me:sword/fish@{}", "must be mqtt://HOST"),
        ("--mqtt mqtt://{}/topic", "mqtt-topic"),
        ("--mqtt mqtt://{} --mqtt-topic oasis/#", "without + or #"),
        ("--mqtt mqtt://{} --mqtt-ca-file /dev/null", "need mqtts://"),
        ("--mqtt mqtts://{} --mqtt-ca-file missing", "cannot read missing"),
        ("--mqtt mqtts://{} --mqtt-key-file /dev/null", "go together"),
        ("--mqtt mqtt://{} --mqtt-password-file /dev/null", "USER@"),
    ],
)
def test_bad_settings(watch, broker, samples, flags, message):
    result = watch(samples.cat, *flags.format(f"127.0.0.1:{broker.port}").split(), status=2)
    assert message in result.stderr
    assert "fish" not in result.stderr


def test_home_assistant_recipe(watch, broker, samples, pytestconfig, tmp_path):
    page = (pytestconfig.rootpath / "docs/mqtt.md").read_text()
    entities = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["mqtt"]
    (person,), (cars,) = entities["binary_sensor"], entities["sensor"]

    def state(entity, line):
        return jinja2.Template(entity["value_template"]).render(value_json=json.loads(line))

    def retained(topic):
        return broker.client("mosquitto_sub")("-t", topic, "-C", "1", "-W", "100").stdout.strip()

    broker.start()
    for photo, expected in [(samples.cat, "OFF"), (samples.person, "ON")]:
        watch(photo, "--mqtt", broker.uri, "--mqtt-retain")
        line = retained(person["state_topic"])
        assert (state(person, line), state(cars, line)) == (expected, "0")
    assert state(cars, line.replace('"person"', '"car"', 1)) == "1"
    early = json.dumps(json.loads(line) | {"analysed_pts": None})
    assert state(person, early) == state(cars, early) == "None"
    assert state(person, "{}") == state(cars, "{}") == "None"
    assert retained(person["availability_topic"]) == "offline"
