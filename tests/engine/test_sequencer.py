import pickle

from humans_addon.engine import animate, standard_body
from humans_addon.engine.actions.locomotion.plans.director import Director
from humans_addon.engine.notice import Kind


def test_each_command_is_planned_once(monkeypatch):
    obeyed, obey = [], Director.obey

    def counted(director, command, *rest):
        obeyed.append(command.do)
        obey(director, command, *rest)

    monkeypatch.setattr(Director, "obey", counted)
    commands = [{"do": "walk", "seconds": 2}, {"do": "turn", "by": 90}, {"do": "go", "to": [4, 4, 0]}, {"do": "stop"}]
    animate(standard_body(), {"commands": commands})
    assert obeyed == [command["do"] for command in commands]


def test_a_notice_is_a_string_to_a_caller_and_a_record_even_from_another_process():
    motion = animate(standard_body(), {"commands": [{"do": "walk", "at": 1, "speed": 5}]})
    (notice,) = pickle.loads(pickle.dumps(motion.notices))
    assert notice.startswith("This body cannot walk at 5 m/s")
    assert notice.kind is Kind.CLAMPED and round(notice.time, 1) == 1
