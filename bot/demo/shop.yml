# What the shop's data team would have written, for: datadesk context import
views:
  orders:
    columns:
      revenue: {unit: EUR}
      refund: {unit: EUR}
  products:
    columns:
      price: {unit: EUR}
  payroll:
    columns:
      salary: {unit: EUR}

metrics:
  revenue:
    description: What customers paid, after refunds.
    view: orders
    measure: sum(revenue)
    time: order_date
    dimensions: [country, segment, category, product, customer, status]
    unit: EUR
    owner: Finance
  order_count:
    description: Orders placed.
    view: orders
    measure: count(*)
    time: order_date
    dimensions: [country, segment, category, product, customer, status]
    owner: Sales
  refunded_orders:
    metric: order_count
    where: refund > 0
  average_order_value:
    ratio: revenue / order_count
    unit: EUR
    owner: Finance
  refund_rate:
    description: The share of orders that were refunded.
    ratio: refunded_orders / order_count
    format: 0.0%
    owner: Sales
