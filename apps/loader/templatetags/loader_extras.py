from django import template

from apps.loader.file_types import FILE_TYPES

register = template.Library()


@register.filter
def is_loadable(file_type_name: str) -> bool:
    return file_type_name in FILE_TYPES
