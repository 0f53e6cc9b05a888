// For type checkers other than vue-tsc, which cannot read a .vue file.
declare module "*.vue";
