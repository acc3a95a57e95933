from typing import get_args

from django import forms

from trees.core.rulesets.goal import Purpose
from trees.services.tables.goals import Goal, Textbook


class GoalForm(forms.Form):
    goal = forms.ChoiceField(choices=[(name, name) for name in get_args(Goal)])
    purpose = forms.ChoiceField(choices=[(name, name) for name in get_args(Purpose)], required=False)
    algorithm = forms.ChoiceField(choices=[(name, name) for name in get_args(Textbook)], required=False)
