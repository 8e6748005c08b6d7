"""Users' own tables as listings and stores. `reader` is the way in, and takes a cell through these modules in turn.

grids          a file as headers and batches of text, by way of `layout` for sheets and `records` for JSON
price_options  a row for each price, where a row holds several; `option_lists` knows their spellings
fields         which column of the file is which of ours
rows           the rows that are products, kept in a scratch file
conversion     text to typed values, by the conventions that the whole table shows
attributes     the other columns, as labels and values
identity       the ids of stores and listings
account        the lines that tell the user how each table was read

They ask `columns` what there is to fill, `headers` what a header may mean, and `cells` what a cell says.
"""
