"""Order lines with customers and money: where `infer.sales` and `apply.sales` are put together."""
