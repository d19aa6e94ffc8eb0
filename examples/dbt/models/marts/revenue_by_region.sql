select c.region, sum(o.amount_cents) as revenue_cents
from {{ ref('paid_orders') }} as o
join {{ ref('stg_customers') }} as c on c.customer_id = o.customer_id
group by c.region
