from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from annotation.core.access import user_of
from annotation.core.views import project_button, project_page, showing_refusal
from annotation.jobs.views import jobs_to_show
from annotation.labelling.labels import topics_of
from annotation.models import Project, Role
from training.job_table import TrainingJob
from training.models.screen import LanguageModel, ScreenMode
from training.screen import services
from training.screen.fields import CONTRACTS, proposals_request


class LanguageModelForm(forms.ModelForm[LanguageModel]):
    new_key = forms.CharField(
        label="Key",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="If the server needs one. It is never shown again, and stays until it or the address is changed.",
    )
    field_order = ["url", "name", "new_key"]

    class Meta:
        model = LanguageModel
        fields = services.DETAILS


@sensitive_post_parameters("new_key")
@project_page("training/screen.html", Role.ADMIN)
def screen(request: HttpRequest, project: Project) -> dict[str, Any] | HttpResponse:
    user, model = user_of(request), services.language_model_of(project)
    form = LanguageModelForm(request.POST or None, instance=services.language_model_of(project), label_suffix="")
    if form.is_valid():
        with showing_refusal(request):
            details = {name: form.cleaned_data[name] for name in services.DETAILS}
            services.language_model_set(project, by=user, key=form.cleaned_data["new_key"] or None, **details)
            messages.success(request, "The language model is saved. Nothing is sent until you run the screen.")
            return redirect(request.path)
    return {
        "filters": request.GET.urlencode(),
        "model": model,
        "form": form,
        "warning": services.WARNING,
        "open_addresses": services.open_addresses(),
        "topics": services.screen_progress(project),
        "modes": ScreenMode.choices,
        "jobs": jobs_to_show(project, [TrainingJob.SCREEN, TrainingJob.SCREEN_APPLY]),
        "last": project.jobs.filter(kind=TrainingJob.SCREEN).first(),
    }


@project_button()
def choose(request: HttpRequest, project: Project) -> str:
    with transaction.atomic():
        for topic in topics_of(project):
            if mode := request.POST.get(f"mode-{topic.pk}"):
                services.screen_mode_set(topic, mode)
    if "run" not in request.POST:
        return "The topics' modes are saved."
    services.screen_request(project)
    return "The passages are being sent to the language model."


@project_button()
def remove(request: HttpRequest, project: Project) -> str:
    services.language_model_remove(project)
    return "The screen is off, and the key is deleted."


@project_button()
def propose(request: HttpRequest, project: Project, pk: int) -> str:
    label = get_object_or_404(project.labels, pk=pk)
    proposals_request(project, label.name)
    return f"Excerpts of up to {CONTRACTS} contracts are being sent to the language model, for {label.title}."
