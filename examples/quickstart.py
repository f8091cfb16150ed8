import wellworn


def names_the_customer(reply, customer):
    return customer in reply or "Address the customer by name."


@wellworn.reuse("acme/shop", verify=names_the_customer)
def shipping_note(customer, order):
    return f"Dear {customer}, order {order} has left our warehouse."  # Your model goes here.


print(shipping_note("Ada", "A-1001"), wellworn.last().source)  # The first time: function
print(shipping_note("Grace", "B-2002"), wellworn.last().source)  # New values, and no model call: draft
