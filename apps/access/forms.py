from django import forms
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from apps.access.choices import Scope
from apps.base.admin.forms import BaseModelForm


class ApiKeyForm(BaseModelForm):
    scopes = forms.MultipleChoiceField(
        choices=Scope.choices, initial=[Scope.READ], widget=UnfoldAdminCheckboxSelectMultipleWidget
    )
