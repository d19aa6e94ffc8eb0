{% macro is_revenue(status) %}{{ status }} = 'paid'{% endmacro %}
