{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_orders') }} where {{ is_revenue('status') }}
