import asyncio
import signal
import threading

import grpc
import numpy as np
import pytest
from support import RecordingLabeler, assert_exact, is_same_cluster, make_rows, write_csv_files

import akin


def make_async(labeler):
    async def answer_pair(a, b):
        await asyncio.sleep(0)
        return labeler(a, b)

    return answer_pair


@pytest.mark.parametrize("convert", [np.bool, int, lambda is_same: "yes" if is_same else "no"])
def test_function_may_answer_in_several_forms(convert):
    def labeler(a, b):
        assert threading.current_thread() is threading.main_thread()
        return convert(is_same_cluster(a, b))

    assert_exact(akin.cluster(make_rows(), labeler=labeler))


@pytest.mark.parametrize("answer", [0.7, "maybe", [True]])
def test_invalid_answer_names_its_rows(answer):
    with pytest.raises(ValueError, match=r"returned .* for rows (1 and 2|2 and 1)"):
        akin.cluster(make_rows(2), labeler=lambda a, b: answer)


def test_async_calls_overlap_up_to_in_flight_under_a_running_loop():
    active_counts = [0]

    async def answer_pair(a, b):
        active_counts.append(active_counts[-1] + 1)
        await asyncio.sleep(0.01)
        active_counts.append(active_counts[-1] - 1)
        return is_same_cluster(a, b)

    async def run_cell():
        return akin.cluster(make_rows(), labeler=lambda a, b: answer_pair(a, b), in_flight=8)

    assert_exact(asyncio.run(run_cell()))
    assert 1 < max(active_counts) <= 8


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("exception", [ValueError("mine"), grpc.RpcError(), SystemExit(4)], ids=repr)
def test_exception_surfaces_as_itself_and_keeps_every_answer(exception, is_async):
    recorder = RecordingLabeler(fail_at=25, exception=exception)
    labeler = make_async(recorder) if is_async else recorder
    with pytest.raises(type(exception)) as raised:
        akin.cluster(make_rows(), labeler=labeler)
    assert raised.value is exception
    result = akin.cluster(make_rows(), labeler=labeler)
    assert_exact(result)
    recorder.assert_no_repeated_pair()
    assert result.summary["questions"] == len(recorder.pairs)


@pytest.mark.parametrize("is_async", [False, True])
def test_interrupt_returns_the_result_so_far(is_async):
    recorder = RecordingLabeler(fail_at=25, exception=KeyboardInterrupt())
    with pytest.warns(akin.StopRuleWarning):
        partial = akin.cluster(make_rows(), labeler=make_async(recorder) if is_async else recorder)
    assert (partial.summary["stop"], partial.summary["questions"]) == ("cancelled", len(recorder.pairs))
    assert partial.summary["spent"]["questions"] == recorder.call_count
    assert_exact(partial.resume())
    recorder.assert_no_repeated_pair()


def test_web_labeler_prints_its_link_and_can_be_interrupted(monkeypatch, request):
    # A shell's background job starts with SIGINT ignored.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous_handler))

    class InterruptOnProgress:
        text = ""

        def write(self, text):
            was_ready = self.is_ready()
            self.text += text
            if self.is_ready() and not was_ready:
                signal.raise_signal(signal.SIGINT)

        def is_ready(self):
            return "http://127.0.0.1:" in self.text and self.text.count(" questions/s") > 1

        def flush(self):
            pass

    monkeypatch.setattr("sys.stderr", InterruptOnProgress())
    with pytest.warns(akin.StopRuleWarning):
        assert akin.cluster(make_rows(), labeler="web").summary["stop"] == "cancelled"


def test_spec_errors_are_raised():
    write_csv_files(59)
    with pytest.raises(ValueError, match="x59"):
        akin.cluster(make_rows(), labeler="truth:truth.csv")
    with pytest.raises(akin.AkinError, match="exit status 7"):
        akin.cluster(make_rows(), labeler="exec:sh -c 'exit 7'")
