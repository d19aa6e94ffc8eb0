select id as customer_id, region from {{ ref('raw_customers') }}
