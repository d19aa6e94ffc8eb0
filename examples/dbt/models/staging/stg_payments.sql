select id as payment_id, order_id, method from {{ ref('raw_payments') }}
